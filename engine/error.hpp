// The one exception type. Front ends map each kind to a class of their own.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace fumo {

enum class ErrorKind : std::uint8_t {
  Argument,
  Cast,
  Dimension,
  Index,
  Operation,
  Range,
  Runtime,
  Shape,
  Type,
  Value,
  ZeroDivision,
  Memory,    ///< Host or device memory ran out.
  Backend,   ///< A driver, compiler or library failed or is missing.
  Internal,  ///< A fault in Fumo.
};

/// Which of NVIDIA's libraries a memory or back-end error came from. As in Cumo, work on arrays counts as the
/// runtime's, and only what a user asks of the driver as the driver's.
enum class Library : std::uint8_t { None, Runtime, Driver, Nvrtc, Cublas, Cudnn };

class Error : public std::runtime_error {
 public:
  Error(ErrorKind kind, const std::string& message, Library library = Library::None)
      : std::runtime_error(message), kind_(kind), library_(library) {}
  [[nodiscard]] ErrorKind kind() const { return kind_; }
  [[nodiscard]] Library library() const { return library_; }

 private:
  ErrorKind kind_;
  Library library_;
};

[[noreturn]] void fail(ErrorKind kind, const std::string& message);
[[noreturn]] void fail(ErrorKind kind, Library library, const std::string& message);
[[noreturn]] void fail_internally(const char* broken_rule);

/// For rules that only a fault in Fumo can break.
inline void check(bool holds, const char* rule) {
  if (!holds) [[unlikely]]
    fail_internally(rule);
}

}  // namespace fumo
