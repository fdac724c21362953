// NVRTC, loaded at first use. It needs no GPU or driver.
#pragma once

#include <nvrtc.h>

#include <string>
#include <utility>
#include <vector>

#include "jit/shared_library.hpp"

namespace fumo::jit {

struct NvrtcProgram {
  std::string source;
  std::string name;
  std::vector<std::string> options;
  std::vector<std::string> headers{};  ///< Their texts.
  std::vector<std::string> header_names{};
  std::vector<std::string> name_expressions{};  ///< Such as "scale<float>".
};

struct NvrtcOutput {
  nvrtcResult result = NVRTC_SUCCESS;
  std::string log;
  std::string image;
  std::vector<std::string> lowered_names;  ///< One for each name expression.
};

class Nvrtc {
 public:
  using Version = std::pair<int, int>;

  /// Loads the newest major release up to `newest_major`.
  explicit Nvrtc(int newest_major);

  [[nodiscard]] Version version() const;
  /// The newest architecture that NVRTC knows and a card of `architecture` runs; 90 is compute capability 9.0.
  /// Throws a back-end error if there is none.
  [[nodiscard]] int best_architecture(int architecture) const;
  [[nodiscard]] const char* describe(nvrtcResult result) const { return nvrtcGetErrorString(result); }

  /// The image is a cubin if `native` and the options name a real architecture, and otherwise PTX. It needs more
  /// stack than a fiber has.
  [[nodiscard]] NvrtcOutput compile(const NvrtcProgram& program, bool native) const;

 private:
  void require(nvrtcResult result, const char* call) const;
  void load_builtins_beside() const;

  SharedLibrary library;
  FUMO_IMPORT(nvrtcAddNameExpression);
  FUMO_IMPORT(nvrtcCompileProgram);
  FUMO_IMPORT(nvrtcCreateProgram);
  FUMO_IMPORT(nvrtcDestroyProgram);
  FUMO_IMPORT(nvrtcGetCUBIN);
  FUMO_IMPORT(nvrtcGetCUBINSize);
  FUMO_IMPORT(nvrtcGetErrorString);
  FUMO_IMPORT(nvrtcGetLoweredName);
  FUMO_IMPORT(nvrtcGetNumSupportedArchs);
  FUMO_IMPORT(nvrtcGetPTX);
  FUMO_IMPORT(nvrtcGetPTXSize);
  FUMO_IMPORT(nvrtcGetProgramLog);
  FUMO_IMPORT(nvrtcGetProgramLogSize);
  FUMO_IMPORT(nvrtcGetSupportedArchs);
  FUMO_IMPORT(nvrtcVersion);
};

}  // namespace fumo::jit
