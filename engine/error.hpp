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

class Error : public std::runtime_error {
 public:
  Error(ErrorKind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}
  [[nodiscard]] ErrorKind kind() const { return kind_; }

 private:
  ErrorKind kind_;
};

[[noreturn]] void fail(ErrorKind kind, const std::string& message);
[[noreturn]] void fail_internally(const char* broken_rule);

/// For rules that only a fault in Fumo can break.
inline void check(bool holds, const char* rule) {
  if (!holds) [[unlikely]]
    fail_internally(rule);
}

}  // namespace fumo
