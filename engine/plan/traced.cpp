#include "engine/plan/traced.hpp"

#include <algorithm>
#include <bit>

namespace fumo {
namespace {

using Code = Tape::Code;

/// Never traps: a replay may meet any values before it reaches the comparison that rejects them.
std::int64_t compute(Code code, std::int64_t a, std::int64_t b) {
  const auto first = static_cast<std::uint64_t>(a);
  const auto second = static_cast<std::uint64_t>(b);
  switch (code) {
    case Code::Add: return static_cast<std::int64_t>(first + second);
    case Code::Sub: return static_cast<std::int64_t>(first - second);
    case Code::Mul: return static_cast<std::int64_t>(first * second);
    case Code::Div: return b > 0 ? a / b : 0;
    case Code::Rem: return b > 0 ? a % b : 0;
    case Code::Min: return std::min(a, b);
    case Code::Max: return std::max(a, b);
    case Code::PowerOfTwo: return a > 0 ? static_cast<std::int64_t>(std::bit_ceil(first)) : 1;
    case Code::Less: return a < b;
    case Code::NotLess: return a >= b;
    default: return a == b;
  }
}

bool is_constant(const Int& a, std::int64_t value) { return !a.varies() && a.hint() == value; }

}  // namespace

Int Tape::record(Step step, std::int64_t value) {
  const auto [entry, added] = known_.try_emplace(step, static_cast<std::int32_t>(steps_.size()));
  if (added) steps_.push_back(step);
  Int result(value);
  result.resolved_.step = entry->second;
  result.tape_ = this;
  return result;
}

Int Tape::input(std::size_t position, std::int64_t value) {
  return record({Code::Input, {static_cast<std::int64_t>(position)}, {}}, value);
}

Int Tape::apply(Code code, const Int& a, const Int& b) {
  const std::int64_t value = compute(code, a.hint(), b.hint());
  Tape* tape = a.varies() ? a.tape_ : b.tape_;
  return tape == nullptr ? Int(value) : tape->record({code, a.resolved_, b.resolved_}, value);
}

bool Tape::replay(std::span<const std::int64_t> inputs, std::vector<std::int64_t>& steps) const {
  steps.resize(steps_.size());
  for (std::size_t i = 0; i < steps_.size(); ++i) {
    const Step& step = steps_[i];
    steps[i] =
        step.code == Code::Input ? inputs[step.a.value] : compute(step.code, step.a.get(steps), step.b.get(steps));
    if (step.code >= Code::Less && steps[i] == 0) return false;
  }
  return true;
}

Int operator+(const Int& a, const Int& b) {
  if (is_constant(a, 0)) return b;
  return is_constant(b, 0) ? a : Tape::apply(Code::Add, a, b);
}

Int operator-(const Int& a, const Int& b) {
  if (a.resolved_ == b.resolved_) return 0;
  return is_constant(b, 0) ? a : Tape::apply(Code::Sub, a, b);
}

Int operator*(const Int& a, const Int& b) {
  if (is_constant(a, 0) || is_constant(b, 1)) return a;
  return is_constant(b, 0) || is_constant(a, 1) ? b : Tape::apply(Code::Mul, a, b);
}

Int operator/(const Int& a, const Int& b) {
  return is_constant(a, 0) || is_constant(b, 1) ? a : Tape::apply(Code::Div, a, b);
}

Int operator%(const Int& a, const Int& b) {
  return is_constant(a, 0) || is_constant(b, 1) ? Int(0) : Tape::apply(Code::Rem, a, b);
}

Int min(const Int& a, const Int& b) { return Tape::apply(Code::Min, a, b); }
Int max(const Int& a, const Int& b) { return Tape::apply(Code::Max, a, b); }
Int power_of_two_above(const Int& a) { return Tape::apply(Code::PowerOfTwo, a, 0); }

bool operator<(const Int& a, const Int& b) {
  const bool less = a.hint() < b.hint();
  Tape::apply(less ? Code::Less : Code::NotLess, a, b);
  return less;
}

bool equal(const Int& a, const Int& b) {
  if (a.hint() != b.hint()) return false;
  if (a.resolved_ != b.resolved_) Tape::apply(Code::Equal, a, b);
  return true;
}

bool at_most(const Int& a, const Int& b) { return a.hint() <= b.hint() && a <= b; }

Int product(const Ints& values) {
  Int result = 1;
  for (const Int& value : values) result = result * value;
  return result;
}

Ints row_major_strides(const Ints& shape) {
  Ints strides(shape.size());
  Int stride = 1;
  for (auto axis = std::ssize(shape) - 1; axis >= 0; --axis) {
    strides[axis] = stride;
    stride = stride * shape[axis];
  }
  return strides;
}

bool equal(const Ints& a, const Ints& b) {
  // Look first, so that a mismatch leaves no promise on the tape.
  return std::ranges::equal(a, b, {}, &Int::hint, &Int::hint) &&
         std::ranges::equal(a, b, [](const Int& x, const Int& y) { return equal(x, y); });
}

}  // namespace fumo
