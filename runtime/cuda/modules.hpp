// The code that is loaded on a device, found by its source.
#pragma once

#include <unordered_map>

#include "jit/nvrtc_compiler.hpp"
#include "runtime/cuda/context.hpp"

namespace fumo::cuda {

/// No queued work may be using it when it is destroyed.
class Module {
 public:
  Module(const Context& context, const std::string& image);
  ~Module();
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;

  CUfunction function(const char* name) const;

 private:
  const Context& context_;
  CUmodule handle_ = nullptr;
};

class Modules {
 public:
  /// Each module takes some tens of KB. Past this many, those that no `Function` holds are unloaded.
  static constexpr std::size_t kDefaultLimit = 4096;

  Modules(const Context& context, jit::NvrtcCompiler compiler, std::size_t limit = kDefaultLimit)
      : context_(context), compiler_(std::move(compiler)), limit_(limit) {}

  void load(std::span<const std::string> sources);
  std::shared_ptr<const Module> get(const std::string& source);

 private:
  void unload_unused();

  const Context& context_;
  jit::NvrtcCompiler compiler_;
  std::size_t limit_;
  std::unordered_map<std::string, std::shared_ptr<const Module>> loaded_;
};

}  // namespace fumo::cuda
