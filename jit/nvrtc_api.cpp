#include "jit/nvrtc_api.hpp"

#include <algorithm>
#include <format>
#include <memory>

#include "engine/error.hpp"
#include "jit/nvrtc_compiler.hpp"

namespace fumo::jit {
namespace {

std::vector<const char*> c_strings(const std::vector<std::string>& texts) {
  std::vector<const char*> pointers(texts.size());
  std::ranges::transform(texts, pointers.begin(), [](const std::string& text) { return text.c_str(); });
  return pointers;
}

}  // namespace

Nvrtc::Nvrtc(int newest_major) : library(load_toolkit_library("nvrtc", newest_major)) { load_builtins_beside(); }

void Nvrtc::require(nvrtcResult result, const char* call) const {
  if (result == NVRTC_SUCCESS) return;
  fail(ErrorKind::Backend, Library::Nvrtc, std::format("{} failed: {}", call, describe(result)));
}

// NVRTC loads this library by its bare name, which fails for a toolkit that is off the loader's path.
void Nvrtc::load_builtins_beside() const {
  const auto slash = library.name().rfind('/');
  if (slash == std::string::npos) return;
  const auto [major, minor] = version();
  const auto path = std::format("{}/libnvrtc-builtins.so.{}.{}", library.name().substr(0, slash), major, minor);
  const SharedLibrary builtins({path}, "reinstall the CUDA Toolkit");
}

Nvrtc::Version Nvrtc::version() const {
  Version version;
  require(nvrtcVersion(&version.first, &version.second), "nvrtcVersion");
  return version;
}

int Nvrtc::best_architecture(int architecture) const {
  int count = 0;
  require(nvrtcGetNumSupportedArchs(&count), "nvrtcGetNumSupportedArchs");
  std::vector<int> ascending(static_cast<std::size_t>(count));
  require(nvrtcGetSupportedArchs(ascending.data()), "nvrtcGetSupportedArchs");
  const auto newer = std::ranges::upper_bound(ascending, architecture);
  if (newer != ascending.begin()) return newer[-1];
  const auto [major, minor] = version();
  fail(ErrorKind::Backend, Library::Nvrtc,
       std::format("NVRTC {}.{} no longer compiles for compute capability {}.{}; use an older toolkit", major, minor,
                   architecture / 10, architecture % 10));
}

NvrtcOutput Nvrtc::compile(const NvrtcProgram& program, bool native) const {
  check(program.headers.size() == program.header_names.size(), "each header has a name");
  nvrtcProgram handle = nullptr;
  require(nvrtcCreateProgram(&handle, program.source.c_str(), program.name.c_str(),
                             static_cast<int>(program.headers.size()), c_strings(program.headers).data(),
                             c_strings(program.header_names).data()),
          "nvrtcCreateProgram");
  const auto destroy = [this](nvrtcProgram* created) { nvrtcDestroyProgram(created); };
  const std::unique_ptr<nvrtcProgram, decltype(destroy)> owner(&handle, destroy);
  const auto fetch = [&](auto get_size, auto get, const char* call) {
    std::size_t size = 0;
    require(get_size(handle, &size), call);
    std::string bytes(size, '\0');
    if (size > 0) require(get(handle, bytes.data()), call);
    return bytes;
  };
  const auto text_of = [](const std::string& bytes) { return bytes.substr(0, bytes.find('\0')); };

  for (const auto& expression : program.name_expressions) {
    require(nvrtcAddNameExpression(handle, expression.c_str()), "nvrtcAddNameExpression");
  }
  NvrtcOutput output;
  output.result =
      nvrtcCompileProgram(handle, static_cast<int>(program.options.size()), c_strings(program.options).data());
  output.log = text_of(fetch(nvrtcGetProgramLogSize, nvrtcGetProgramLog, "nvrtcGetProgramLog"));
  if (output.result != NVRTC_SUCCESS) return output;

  if (native) output.image = fetch(nvrtcGetCUBINSize, nvrtcGetCUBIN, "nvrtcGetCUBIN");
  if (output.image.empty()) output.image = text_of(fetch(nvrtcGetPTXSize, nvrtcGetPTX, "nvrtcGetPTX"));
  for (const auto& expression : program.name_expressions) {
    const char* lowered = nullptr;
    require(nvrtcGetLoweredName(handle, expression.c_str(), &lowered), "nvrtcGetLoweredName");
    output.lowered_names.emplace_back(lowered);
  }
  return output;
}

}  // namespace fumo::jit
