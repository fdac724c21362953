// LLVM IR text to code that this CPU runs, by way of the disk cache. Use it under the engine's lock.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "jit/llvm_printer.hpp"
#include "kernel_cache/disk_cache.hpp"

namespace fumo::jit {

/// A kernel's machine code, before it is loaded.
struct HostObject {
  std::string source, symbol, code;
  bool compiled = false;  ///< Rather than found in the cache.
};

/// Takes the source's code from the cache, or compiles it and puts it there. It needs no lock, but a large stack.
HostObject build_for_host(std::string source, const DiskCache& cache);

/// A loaded kernel. Its memory is freed with it.
class HostCode {
 public:
  explicit HostCode(HostObject object);
  ~HostCode();
  HostCode(const HostCode&) = delete;
  HostCode& operator=(const HostCode&) = delete;

  [[nodiscard]] HostEntry entry() const { return entry_; }
  [[nodiscard]] const std::string& source() const { return source_; }

 private:
  std::string source_;
  void* tracker_ = nullptr;
  HostEntry entry_ = nullptr;
};

class LlvmCompiler {
 public:
  /// The function for a math call, or null where there is none. The first compiler's serves the whole process.
  using MathLookup = HostMath (*)(Op op, DType type);
  /// Covers `0...count` with calls of `work`, on any threads, and passes on an exception.
  using Spread = void (*)(std::int64_t count, std::int64_t grain,
                          void (*work)(const void* context, std::int64_t begin, std::int64_t end), const void* context);

  struct Batch {
    std::vector<std::shared_ptr<const HostCode>> code;  ///< For each source.
    int compiles = 0;
    int disk_hits = 0;
  };

  /// Loads LLVM, or throws a back-end error that says why it cannot.
  LlvmCompiler(DiskCache cache, MathLookup math);

  /// Each source is a `HostSource::text`. Equal ones share their code for as long as it lives. What is among `built`
  /// is only loaded.
  [[nodiscard]] Batch compile(std::span<const std::string> sources, Spread spread,
                              std::vector<HostObject> built = {}) const;

 private:
  DiskCache cache_;
};

}  // namespace fumo::jit
