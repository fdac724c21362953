// Users' compiled code: linking it, loading it and launching it. Use it under the engine's lock.
#pragma once

#include <array>
#include <string>
#include <variant>
#include <vector>

#include "runtime/cuda/user/stream.hpp"

namespace fumo::cuda {

/// A cubin, a fatbin or PTX, loaded on one device.
class UserModule {
 public:
  enum class From : std::uint8_t { Image, File };

  UserModule(Device& device, From from, const std::string& text);
  /// Waits for the device, which may still be running the code.
  ~UserModule();
  UserModule(const UserModule&) = delete;
  UserModule& operator=(const UserModule&) = delete;

  [[nodiscard]] Device& device() const { return device_; }
  [[nodiscard]] CUfunction function(const std::string& name) const;
  /// A `__device__` variable's bytes, once every launch so far has finished.
  [[nodiscard]] std::string read_global(const std::string& name) const;

 private:
  Device& device_;
  CUmodule handle_ = nullptr;
};

struct LaunchShape {
  std::array<unsigned, 3> grid;
  std::array<unsigned, 3> block;
  unsigned shared_bytes;
};

/// An array, which goes as a pointer, or the bytes of a value.
using UserArgument = std::variant<Loan, std::string>;

/// It must not be launched once its module has gone.
class UserFunction {
 public:
  UserFunction(const UserModule& module, const std::string& name);

  [[nodiscard]] Device& device() const { return device_; }
  /// Arguments of the wrong number or size are an argument error, from driver 12.4 on.
  void launch(const LaunchShape& shape, const Stream& stream, std::span<const UserArgument> arguments) const;

 private:
  void check_arguments(std::span<const UserArgument> arguments) const;

  Device& device_;
  CUfunction handle_;
  std::string action_;  ///< For messages.
  std::optional<std::vector<std::size_t>> parameter_sizes_;
};

class Linker {
 public:
  explicit Linker(const Context& context);
  ~Linker();
  Linker(const Linker&) = delete;
  Linker& operator=(const Linker&) = delete;

  void add_data(CUjitInputType type, std::string data, const std::string& name);
  void add_file(CUjitInputType type, const std::string& path);
  /// The cubin.
  std::string complete();

 private:
  /// An error quotes the linker's log.
  void require(CUresult result, const char* action);

  const Context& context_;
  CUlinkState handle_ = nullptr;
  // The driver keeps their addresses.
  std::array<char, 8192> log_{};
  std::array<CUjit_option, 2> options_{CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  std::array<void*, 2> values_{log_.data(), reinterpret_cast<void*>(log_.size() - 1)};
};

}  // namespace fumo::cuda
