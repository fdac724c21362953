// Integers that remember how they were computed, so that one plan serves many extents and offsets.
//
// The planner computes with `Int` as with any integer. Where a value depends on an input that is known to vary, the
// step goes on a tape, and so does the outcome of each comparison. Replaying the tape on other inputs either gives
// that flush's launch arguments or finds that the planner would have decided otherwise.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

namespace fumo {

class Tape;

/// An `Int` as a finished plan keeps it.
struct Resolved {
  std::int64_t value = 0;
  std::int32_t step = -1;  ///< Negative for a constant.

  [[nodiscard]] std::int64_t get(std::span<const std::int64_t> steps) const { return step < 0 ? value : steps[step]; }
  auto operator<=>(const Resolved&) const = default;
};

class Int {
 public:
  Int(std::int64_t value = 0) : resolved_{value} {}  // NOLINT(google-explicit-constructor)

  [[nodiscard]] bool varies() const { return tape_ != nullptr; }
  /// The value in this flush. Decide by it only what affects speed, never what affects a result.
  [[nodiscard]] std::int64_t hint() const { return resolved_.value; }
  [[nodiscard]] Resolved resolved() const { return resolved_; }

  friend Int operator+(const Int& a, const Int& b);
  friend Int operator-(const Int& a, const Int& b);
  friend Int operator*(const Int& a, const Int& b);
  friend Int operator/(const Int& a, const Int& b);
  friend Int operator%(const Int& a, const Int& b);
  friend Int min(const Int& a, const Int& b);
  friend Int max(const Int& a, const Int& b);
  friend Int power_of_two_above(const Int& a);
  friend bool operator<(const Int& a, const Int& b);
  friend bool equal(const Int& a, const Int& b);

 private:
  friend class Tape;
  Resolved resolved_;
  Tape* tape_ = nullptr;
};

Int min(const Int& a, const Int& b);
Int max(const Int& a, const Int& b);
/// The least power of two that is at least `a`.
Int power_of_two_above(const Int& a);
/// True is a promise for every replay. False promises nothing, so the caller's other branch must be right for any
/// values. This keeps a plan as general as it can be.
bool equal(const Int& a, const Int& b);
/// As `equal`, for `a <= b`.
bool at_most(const Int& a, const Int& b);

inline bool operator>(const Int& a, const Int& b) { return b < a; }
inline bool operator<=(const Int& a, const Int& b) { return !(b < a); }
inline bool operator>=(const Int& a, const Int& b) { return !(a < b); }
inline Int divide_up(const Int& a, const Int& b) { return (a + b - 1) / b; }
inline Int clamp(const Int& a, const Int& low, const Int& high) { return min(max(a, low), high); }
inline bool is_multiple(const Int& a, std::int64_t factor) { return equal(a % factor, 0); }

using Ints = std::vector<Int>;
Int product(const Ints& values);
Ints row_major_strides(const Ints& shape);
bool equal(const Ints& a, const Ints& b);

class Tape {
 public:
  enum class Code : std::uint8_t { Input, Add, Sub, Mul, Div, Rem, Min, Max, PowerOfTwo, Less, NotLess, Equal };

  Int input(std::size_t position, std::int64_t value);
  /// Fills `steps`, and tells whether every comparison came out as before.
  bool replay(std::span<const std::int64_t> inputs, std::vector<std::int64_t>& steps) const;
  /// Drops what only recording needs.
  void finish() { known_.clear(); }

  static Int apply(Code code, const Int& a, const Int& b);

 private:
  struct Step {
    Code code;
    Resolved a, b;
    auto operator<=>(const Step&) const = default;
  };
  Int record(Step step, std::int64_t value);

  std::vector<Step> steps_;
  std::map<Step, std::int32_t> known_;
};

}  // namespace fumo
