#include "jit/llvm_compiler/object_code.hpp"

#include <algorithm>
#include <array>
#include <format>

#include "engine/error.hpp"
#include "jit/llvm_compiler/api.hpp"

namespace fumo::jit {
namespace {

/// The source is vectorised already. No pass here may reorder or contract float operations without a flag.
constexpr const char* kPasses =
    "always-inline,function(sroa,early-cse,instcombine,simplifycfg,loop-mssa(loop-rotate,licm),instcombine)";
/// From version 18 this pass aborts unless one round is enough, or it is told not to check.
constexpr int kCheckedInstcombineVersion = 18;
/// LLVM otherwise splits 512-bit vectors in two on many CPUs.
constexpr const char* kVectorBits = "512";
#ifdef __x86_64__
constexpr const char* kCpu = "x86-64";
#else
constexpr const char* kCpu = "generic";
#endif

/// The host by its features, since LLVM takes a CPU newer than itself for the baseline.
struct Host {
  Host() {
    if (features.find("+avx2") != std::string::npos) features += ",+fast-gather,-slow-3ops-lea,-slow-incdec";
    if (std::stoi(llvm().version) < kCheckedInstcombineVersion) return;
    const std::string pass = "instcombine";
    for (auto at = passes.find(pass); at != std::string::npos; at = passes.find(pass, at + 1)) {
      passes.insert(at + pass.size(), "<no-verify-fixpoint>");
    }
  }

  std::string triple = llvm().take(llvm().GetDefaultTargetTriple());
  std::string features = llvm().take(llvm().GetHostCPUFeatures());
  std::string passes = kPasses;
};

const Host& host() {
  static const Host found;
  return found;
}

[[noreturn]] void reject(const std::string& reason) {
  fail(ErrorKind::Internal, "LLVM rejected a generated kernel: " + reason);
}

auto make_target_machine() {
  const LlvmApi& api = llvm();
  LLVMTargetRef target = nullptr;
  char* message = nullptr;
  if (api.GetTargetFromTriple(host().triple.c_str(), &target, &message) != 0) {
    fail(ErrorKind::Backend, "LLVM has no target for this machine: " + api.take(message));
  }
  // The JIT's code model assumes nothing about where sections and callees are loaded.
  return owned(api.CreateTargetMachine(target, host().triple.c_str(), kCpu, host().features.c_str(),
                                       LLVMCodeGenLevelDefault, LLVMRelocStatic, LLVMCodeModelJITDefault),
               api.DisposeTargetMachine);
}

/// The context owns the module.
LLVMModuleRef parse(LLVMContextRef context, const std::string& source) {
  const LlvmApi& api = llvm();
  LLVMMemoryBufferRef text = api.CreateMemoryBufferWithMemoryRangeCopy(source.data(), source.size(), "kernel");
  LLVMModuleRef module = nullptr;
  char* message = nullptr;
  if (api.ParseIRInContext(context, text, &module, &message) != 0) reject(api.take(message));
  const bool is_broken = api.VerifyModule(module, LLVMReturnStatusAction, &message) != 0;
  const std::string faults = api.take(message);
  if (is_broken) reject(faults);
  return module;
}

void aim_at_host(LLVMModuleRef module, LLVMTargetMachineRef machine, const std::string& symbol) {
  const LlvmApi& api = llvm();
  api.SetTarget(module, host().triple.c_str());
  api.SetModuleDataLayout(module, owned(api.CreateTargetDataLayout(machine), api.DisposeTargetData).get());
  LLVMValueRef kernel = api.GetNamedFunction(module, "kernel");
  if (kernel == nullptr) reject("it has no entry point");
  api.SetValueName2(kernel, symbol.data(), symbol.size());
  api.AddTargetDependentFunctionAttr(kernel, "prefer-vector-width", kVectorBits);
  api.AddTargetDependentFunctionAttr(kernel, "min-legal-vector-width", kVectorBits);
}

void simplify(LLVMModuleRef module, LLVMTargetMachineRef machine) {
  const LlvmApi& api = llvm();
  const auto options = owned(api.CreatePassBuilderOptions(), api.DisposePassBuilderOptions);
  api.require(api.RunPasses(module, host().passes.c_str(), machine, options.get()), "optimise a kernel");
}

void count_instruction(LLVMValueRef instruction, Analysis& analysis) {
  const LlvmApi& api = llvm();
  ++analysis.instructions;
  LLVMTypeRef type = api.TypeOf(instruction);
  if (api.GetTypeKind(type) != LLVMVectorTypeKind) return;
  constexpr std::array kMoves{LLVMLoad, LLVMPHI, LLVMShuffleVector, LLVMInsertElement, LLVMBitCast, LLVMGetElementPtr};
  if (std::ranges::count(kMoves, api.GetInstructionOpcode(instruction)) != 0) return;
  ++analysis.vector_operations;
  analysis.vector_width = std::max(analysis.vector_width, static_cast<int>(api.GetVectorSize(type)));
}

}  // namespace

const std::string& object_code_settings() {
  static const std::string settings = std::format("LLVM {} {} {} {} {} {}", llvm().version, host().triple, kCpu,
                                                  host().features, kVectorBits, host().passes);
  return settings;
}

std::string emit_object_code(const std::string& source, const std::string& symbol) {
  const LlvmApi& api = llvm();
  const auto machine = make_target_machine();
  const auto context = owned(api.ContextCreate(), api.ContextDispose);
  LLVMModuleRef module = parse(context.get(), source);
  aim_at_host(module, machine.get(), symbol);
  simplify(module, machine.get());
  LLVMMemoryBufferRef emitted = nullptr;
  char* message = nullptr;
  if (api.TargetMachineEmitToMemoryBuffer(machine.get(), module, LLVMObjectFile, &message, &emitted) != 0) {
    fail(ErrorKind::Backend, "LLVM cannot emit a kernel: " + api.take(message));
  }
  const auto object = owned(emitted, api.DisposeMemoryBuffer);
  return {api.GetBufferStart(emitted), api.GetBufferSize(emitted)};
}

Analysis analyse(const std::string& source) {
  const LlvmApi& api = llvm();
  const auto machine = make_target_machine();
  const auto context = owned(api.ContextCreate(), api.ContextDispose);
  LLVMModuleRef module = parse(context.get(), source);
  aim_at_host(module, machine.get(), "kernel");
  simplify(module, machine.get());
  Analysis analysis;
  for (auto* block = api.GetFirstBasicBlock(api.GetNamedFunction(module, "kernel")); block != nullptr;
       block = api.GetNextBasicBlock(block)) {
    for (auto* at = api.GetFirstInstruction(block); at != nullptr; at = api.GetNextInstruction(at)) {
      count_instruction(at, analysis);
    }
  }
  return analysis;
}

}  // namespace fumo::jit
