#include "jit/llvm_compiler/api.hpp"

#include <format>
#include <vector>

#include "engine/error.hpp"
#include "engine/settings.hpp"
#include "jit/shared_library.hpp"

namespace fumo::jit {
namespace {

constexpr int kOldestVersion = 16;
constexpr int kNewestVersionSought = 30;
#ifdef __x86_64__
constexpr const char* kTargetName = "X86";
#else
constexpr const char* kTargetName = "AArch64";
#endif

std::vector<std::string> library_names() {
  if (!settings().llvm_path.empty()) return {settings().llvm_path};
  std::vector<std::string> names;
  for (int version = kNewestVersionSought; version >= kOldestVersion; --version) {
    // The library's name changed with version 18.
    names.push_back(std::format("libLLVM-{}.so.1", version));
    names.push_back(std::format("libLLVM.so.{}.1", version));
    names.push_back(std::format("libLLVM-{}.so", version));
  }
  return names;
}

LlvmApi load() {
  const SharedLibrary library(library_names(),
                              std::format("install LLVM {} or newer, or set FUMO_LLVM_PATH", kOldestVersion));
  LlvmApi api;
#define FUMO_LLVM_FIND(name) api.name = library.function<decltype(api.name)>("LLVM" #name);
  FUMO_LLVM_FUNCTIONS(FUMO_LLVM_FIND)
#undef FUMO_LLVM_FIND
  for (const char* part : {"TargetInfo", "Target", "TargetMC", "AsmPrinter"}) {
    library.function<void (*)()>(std::format("LLVMInitialize{}{}", kTargetName, part).c_str())();
  }
  unsigned major = 0;
  unsigned minor = 0;
  unsigned patch = 0;
  api.GetVersion(&major, &minor, &patch);
  api.version = std::format("{}.{}.{}", major, minor, patch);
  return api;
}

}  // namespace

std::string LlvmApi::take(char* message) const {
  const auto owner = owned(message, DisposeMessage);
  return message != nullptr ? message : "";
}

void LlvmApi::require(LLVMErrorRef error, const char* action) const {
  if (error == nullptr) return;
  const auto message = owned(GetErrorMessage(error), DisposeErrorMessage);
  fail(ErrorKind::Backend, std::format("LLVM cannot {}: {}", action, message.get()));
}

const LlvmApi& llvm() {
  // Never destroyed, because kernels may be freed during exit.
  static const LlvmApi* const api = new LlvmApi(load());
  return *api;
}

}  // namespace fumo::jit
