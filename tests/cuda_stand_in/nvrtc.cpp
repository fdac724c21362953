// libnvrtc.so: has the real NVRTC check each source, then builds it as a shared library for the host. Libraries are
// kept in the build folder, so each source costs its two compilations once.
#include <dlfcn.h>
#include <nvrtc.h>
#include <unistd.h>
#include <xxhash.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <format>
#include <fstream>
#include <regex>
#include <string>
#include <vector>

#include "jit/shared_library.hpp"

struct _nvrtcProgram {
  std::string source;
  std::string name;
  std::vector<std::string> expressions{};
  std::string log{};
  std::string library{};
  std::string lowered_name{};
};

namespace {

// The checks trap on what a GPU does not survive, or computes differently. The other options save time.
constexpr std::string_view kHostCommand = HOST_COMPILER
    " -std=c++17 -O0 -w -pipe -ffp-contract=off -fno-strict-aliasing -fno-exceptions -fno-gnu-unique"
    " -fsanitize=alignment,bounds,shift-exponent -fsanitize-undefined-trap-on-error"
    " -fno-zero-initialized-in-bss -fvisibility=hidden -fPIC -shared -nostdlib"
    " -I'" PROJECT_FOLDER "' -include tests/cuda_stand_in/prelude.hpp";

struct Toolkit {
  template <class Pointer>
  Pointer function(const char* name) const {
    return reinterpret_cast<Pointer>(dlsym(handle, name));
  }
  void* handle = dlopen(REAL_NVRTC, RTLD_LAZY | RTLD_LOCAL);
};

struct Real {
  Toolkit library;
  FUMO_IMPORT(nvrtcCompileProgram);
  FUMO_IMPORT(nvrtcCreateProgram);
  FUMO_IMPORT(nvrtcDestroyProgram);
  FUMO_IMPORT(nvrtcGetErrorString);
  FUMO_IMPORT(nvrtcGetNumSupportedArchs);
  FUMO_IMPORT(nvrtcGetProgramLog);
  FUMO_IMPORT(nvrtcGetProgramLogSize);
  FUMO_IMPORT(nvrtcGetSupportedArchs);
  FUMO_IMPORT(nvrtcVersion);
};

const Real& real() {
  static const Real loaded;
  return loaded;
}

std::string read_file(const std::string& path) {
  std::string text;
  std::getline(std::ifstream(path), text, '\0');
  return text;
}

/// Of everything but the source that goes into a library.
std::uint64_t build_digest() {
  static const auto recipe = std::string(kHostCommand) + read_file(PROJECT_FOLDER "/tests/cuda_stand_in/prelude.hpp") +
                             read_file(PROJECT_FOLDER "/tests/cuda_stand_in/kernel_interface.hpp");
  return XXH3_64bits(recipe.data(), recipe.size());
}

nvrtcResult compile_for_device(_nvrtcProgram& program, int option_count, const char* const* options) {
  nvrtcProgram handle = nullptr;
  real().nvrtcCreateProgram(&handle, program.source.c_str(), program.name.c_str(), 0, nullptr, nullptr);
  const auto result = real().nvrtcCompileProgram(handle, option_count, options);
  std::size_t size = 0;
  real().nvrtcGetProgramLogSize(handle, &size);
  program.log.resize(size);
  real().nvrtcGetProgramLog(handle, program.log.data());
  real().nvrtcDestroyProgram(&handle);
  return result;
}

std::string entries_of(const _nvrtcProgram& program) {
  const std::string& source = program.source;
  static const std::regex kKernel(R"(extern "C" __global__\s+(?:void\s+|__launch_bounds__\([^)]*\)\s*)+(\w+))");
  std::string entries;
  for (std::sregex_iterator match(source.begin(), source.end(), kKernel), end; match != end; ++match) {
    entries += std::format("\nSTAND_IN_ENTRY({})\n", match->str(1));
  }
  for (std::size_t i = 0; i < program.expressions.size(); ++i) {
    entries += std::format("\nconstexpr auto expression{0} = {1};\nSTAND_IN_ENTRY(expression{0})\n", i,
                           program.expressions[i]);
  }
  return entries;
}

bool compile_for_host(_nvrtcProgram& program) {
  std::filesystem::create_directories(KERNEL_FOLDER);
  const auto stem = std::format("{}.{}", program.library, gettid());
  std::ofstream(stem + ".cpp") << program.source << entries_of(program);
  const auto command = std::format("{0} -I'{2}/tests/cuda_stand_in/include' '{1}.cpp' -o '{1}' -lgcc 2>'{1}.log'",
                                   kHostCommand, stem, PROJECT_FOLDER);
  std::FILE* compiler = popen(command.c_str(), "re");
  if (compiler != nullptr) pclose(compiler);
  program.log = read_file(stem + ".log");
  std::remove((stem + ".log").c_str());
  std::rename((stem + ".cpp").c_str(), (program.library + ".cpp").c_str());
  return std::rename(stem.c_str(), program.library.c_str()) == 0;
}

nvrtcResult give_size(const std::string& text, std::size_t* size) {
  *size = text.size() + 1;
  return NVRTC_SUCCESS;
}

nvrtcResult give_text(const std::string& text, char* place) {
  place[text.copy(place, text.size())] = '\0';
  return NVRTC_SUCCESS;
}

}  // namespace

// A minor version of its own keeps what it builds apart from real cubins in a disk cache.
nvrtcResult nvrtcVersion(int* major, int* minor) {
  const auto result = real().nvrtcVersion(major, minor);
  const auto builtins =
      std::filesystem::path(REAL_NVRTC).replace_filename(std::format("libnvrtc-builtins.so.{}.{}", *major, *minor));
  dlopen(builtins.c_str(), RTLD_LAZY);
  *minor += 100 * static_cast<int>(1 + build_digest() % 1000000);
  return result;
}

const char* nvrtcGetErrorString(nvrtcResult result) { return real().nvrtcGetErrorString(result); }
nvrtcResult nvrtcGetNumSupportedArchs(int* count) { return real().nvrtcGetNumSupportedArchs(count); }
nvrtcResult nvrtcGetSupportedArchs(int* architectures) { return real().nvrtcGetSupportedArchs(architectures); }

nvrtcResult nvrtcCreateProgram(nvrtcProgram* program, const char* source, const char* name, int /*header_count*/,
                               const char* const* /*headers*/, const char* const* /*header_names*/) {
  *program = new _nvrtcProgram{source, name};
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcDestroyProgram(nvrtcProgram* program) {
  delete *program;
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcAddNameExpression(nvrtcProgram program, const char* expression) {
  program->expressions.emplace_back(expression);
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetLoweredName(nvrtcProgram program, const char* expression, const char** lowered) {
  const auto position = std::ranges::find(program->expressions, expression) - program->expressions.begin();
  program->lowered_name = std::format("expression{}", position);
  *lowered = program->lowered_name.c_str();
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcCompileProgram(nvrtcProgram program, int option_count, const char* const* options) {
  auto key = program->source;
  for (int i = 0; i < option_count; ++i) key += options[i];
  for (const auto& expression : program->expressions) key += expression;
  const auto digest = XXH3_64bits_withSeed(key.data(), key.size(), build_digest());
  program->library = std::format("{}/{:016x}.so", KERNEL_FOLDER, digest);
  if (std::filesystem::exists(program->library)) return NVRTC_SUCCESS;
  const auto result = compile_for_device(*program, option_count, options);
  if (result != NVRTC_SUCCESS) return result;
  return compile_for_host(*program) ? NVRTC_SUCCESS : NVRTC_ERROR_COMPILATION;
}

nvrtcResult nvrtcGetProgramLogSize(nvrtcProgram program, std::size_t* size) { return give_size(program->log, size); }
nvrtcResult nvrtcGetProgramLog(nvrtcProgram program, char* log) { return give_text(program->log, log); }
nvrtcResult nvrtcGetCUBINSize(nvrtcProgram program, std::size_t* size) { return give_size(program->library, size); }
nvrtcResult nvrtcGetCUBIN(nvrtcProgram program, char* image) { return give_text(program->library, image); }
nvrtcResult nvrtcGetPTXSize(nvrtcProgram program, std::size_t* size) { return give_size(program->library, size); }
nvrtcResult nvrtcGetPTX(nvrtcProgram program, char* image) { return give_text(program->library, image); }
