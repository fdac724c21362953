#include "jit/llvm_compiler.hpp"

#include <pthread.h>
#include <xxhash.h>

#include <cstdlib>
#include <format>
#include <mutex>
#include <unordered_map>

#include "engine/log.hpp"
#include "jit/llvm_compiler/api.hpp"
#include "jit/llvm_compiler/object_code.hpp"

namespace fumo::jit {
namespace {

/// Held while LLVM runs, and across a `fork`, so that a child never inherits one of LLVM's own locks held.
std::mutex& llvm_in_use() {
  static std::mutex mutex;
  [[maybe_unused]] static const int registered =
      pthread_atfork([] { mutex.lock(); }, [] { mutex.unlock(); }, [] { mutex.unlock(); });
  return mutex;
}

/// The process's one JIT linker, and the kernels in it. It is never destroyed.
struct Linker {
  explicit Linker(LlvmCompiler::MathLookup math) {
    const LlvmApi& api = llvm();
    // In versions 17 to 20 the default linker seeks LLVM's own symbols among the process's, where they are not.
    LLVMOrcLLJITBuilderRef builder = api.OrcCreateLLJITBuilder();
    const auto make_layer = [](void*, LLVMOrcExecutionSessionRef session, const char*) {
      return llvm().OrcCreateRTDyldObjectLinkingLayerWithSectionMemoryManager(session);
    };
    api.OrcLLJITBuilderSetObjectLinkingLayerCreator(builder, make_layer, nullptr);
    api.require(api.OrcCreateLLJIT(&jit, builder), "start its JIT");
    library = api.OrcLLJITGetMainJITDylib(jit);
    define_math(math);
    // LLVM calls the C library for what the CPU has no instruction for.
    LLVMOrcDefinitionGeneratorRef process = nullptr;
    api.require(api.OrcCreateDynamicLibrarySearchGeneratorForProcess(&process, '\0', nullptr, nullptr),
                "search the process's symbols");
    api.OrcJITDylibAddGenerator(library, process);
  }

  void define_math(LlvmCompiler::MathLookup math) const {
    const LlvmApi& api = llvm();
    constexpr LLVMJITSymbolFlags kFlags{LLVMJITSymbolGenericFlagsExported | LLVMJITSymbolGenericFlagsCallable, 0};
    std::vector<LLVMOrcCSymbolMapPair> symbols;
    for (std::size_t op = 0; op < kOps.size(); ++op) {
      for (const DType type : {DType::SFloat, DType::DFloat}) {
        const HostMath function = math(static_cast<Op>(op), type);
        if (function == nullptr) continue;
        const std::string name = std::format("fumo_{}_{}", kOps[op].name, info(type).name);
        symbols.push_back({api.OrcLLJITMangleAndIntern(jit, name.c_str()),
                           {reinterpret_cast<LLVMOrcExecutorAddress>(function), kFlags}});
      }
    }
    api.require(api.OrcJITDylibDefine(library, api.OrcAbsoluteSymbols(symbols.data(), symbols.size())),
                "define the math functions");
  }

  LLVMOrcLLJITRef jit = nullptr;
  LLVMOrcJITDylibRef library = nullptr;
  std::unordered_map<std::string_view, std::weak_ptr<const HostCode>> loaded;  ///< By source.
  bool exiting = false;                                                        ///< LLVM's own globals may be gone.
};

Linker* linker = nullptr;

void unload(void* tracker) {
  const LlvmApi& api = llvm();
  LLVMErrorRef error = api.OrcResourceTrackerRemove(static_cast<LLVMOrcResourceTrackerRef>(tracker));
  if (error != nullptr) api.ConsumeError(error);
  api.OrcReleaseResourceTracker(static_cast<LLVMOrcResourceTrackerRef>(tracker));
}

}  // namespace

HostObject build_for_host(std::string source, const DiskCache& cache) {
  // Kernels share one namespace, and the name is in the cached object, so it comes from the source.
  const XXH128_hash_t hash = XXH3_128bits(source.data(), source.size());
  std::string symbol = std::format("kernel_{:016x}{:016x}", hash.high64, hash.low64);
  const std::string key = object_code_settings() + '\n' + source;
  dump_source(source, "ll");
  auto cached = cache.load(key);
  std::string code = cached ? std::move(*cached) : emit_object_code(source, symbol);
  if (!cached) cache.store(key, code, std::format("cpu {}", title_of(source)));
  return {std::move(source), std::move(symbol), std::move(code), !cached};
}

HostCode::HostCode(HostObject object) : source_(std::move(object.source)) {
  const LlvmApi& api = llvm();
  LLVMOrcResourceTrackerRef tracker = api.OrcJITDylibCreateResourceTracker(linker->library);
  auto until_loaded = owned<void>(tracker, unload);
  const char* symbol = object.symbol.c_str();
  LLVMMemoryBufferRef buffer =
      api.CreateMemoryBufferWithMemoryRangeCopy(object.code.data(), object.code.size(), symbol);
  api.require(api.OrcLLJITAddObjectFileWithRT(linker->jit, tracker, buffer), "load a kernel");
  LLVMOrcExecutorAddress address = 0;
  api.require(api.OrcLLJITLookup(linker->jit, &address, symbol), "link a kernel");
  entry_ = reinterpret_cast<HostEntry>(address);  // NOLINT(performance-no-int-to-ptr)
  tracker_ = until_loaded.release();
}

HostCode::~HostCode() {
  linker->loaded.erase(source_);
  if (!linker->exiting) unload(tracker_);
}

LlvmCompiler::LlvmCompiler(DiskCache cache, MathLookup math) : cache_(std::move(cache)) {
  const std::lock_guard lock(llvm_in_use());
  if (linker != nullptr) return;
  linker = new Linker(math);
  // Handlers run in reverse, so this comes before LLVM's destructors.
  static_cast<void>(std::atexit([] { linker->exiting = true; }));
}

LlvmCompiler::Batch LlvmCompiler::compile(std::span<const std::string> sources, Spread spread,
                                          std::vector<HostObject> built) const {
  const std::lock_guard lock(llvm_in_use());
  const auto first_miss = std::ssize(built);
  for (const std::string& source : sources) {
    if (linker->loaded.contains(source) || std::ranges::contains(built, source, &HostObject::source)) continue;
    built.emplace_back().source = source;
  }
  const auto build = [&](std::int64_t miss) {
    HostObject& object = built[first_miss + miss];
    object = build_for_host(std::move(object.source), cache_);
  };
  const auto build_some = [](const void* context, std::int64_t begin, std::int64_t end) {
    for (auto miss = begin; miss < end; ++miss) (*static_cast<decltype(&build)>(context))(miss);
  };
  spread(std::ssize(built) - first_miss, 1, build_some, &build);

  Batch batch;
  std::vector<std::shared_ptr<const HostCode>> fresh;
  for (HostObject& object : built) {
    if (linker->loaded.contains(object.source)) continue;
    ++(object.compiled ? batch.compiles : batch.disk_hits);
    log(LogLevel::Debug, "{} {}, {} bytes", object.compiled ? "compiled" : "loaded", object.symbol, object.code.size());
    const auto& code = fresh.emplace_back(std::make_shared<HostCode>(std::move(object)));
    linker->loaded.emplace(code->source(), code);
  }
  for (const std::string& source : sources) batch.code.push_back(linker->loaded.at(source).lock());
  return batch;
}

}  // namespace fumo::jit
