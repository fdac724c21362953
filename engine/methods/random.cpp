#include "engine/methods/random.hpp"

#include <cmath>
#include <numbers>
#include <optional>

#include "engine/immediate.hpp"
#include "engine/lock.hpp"
#include "engine/methods/support.hpp"

namespace fumo {
namespace {

using namespace methods;

/// Guarded by the engine's lock.
struct Sequence {
  std::uint64_t seed = 0;
  std::int64_t taken = 0;
} sequence;

Number word(std::uint64_t value) { return Number::from_uint(DType::UInt64, value); }

/// The values that `Make` gives for the sequence's next words, one for each.
template <Array (*Make)(const Array& words)>
Array draw(const Dims& shape) {
  // Making words takes a hundred steps however few they are, so small draws come out of a block that was made ahead.
  constexpr std::int64_t kBlock = 256;
  static struct {
    std::optional<Sequence> start;
    DType dtype{};
    std::array<std::uint64_t, kBlock> values{};
  } ahead;
  const Lock lock;
  const auto make = [](const Dims& extents) {
    const Array counters = cast(iota(extents, row_major_strides(extents), sequence.taken), DType::UInt64);
    return Make(map(Op::RandomBits, counters, word(sequence.seed)));
  };
  const std::int64_t count = checked_count(shape);
  const auto from_block = [&] {
    std::int64_t used = ahead.start && ahead.start->seed == sequence.seed ? sequence.taken - ahead.start->taken : -1;
    if (used < 0 || used + count > kBlock) {
      const Array block = make({kBlock});
      read_all(block, ahead.values.data());
      ahead.start = sequence;
      ahead.dtype = block.dtype;
      used = 0;
    }
    return from_host(ahead.dtype, shape, reinterpret_cast<char*>(ahead.values.data()) + used * size_of(ahead.dtype));
  };
  Array values = count <= kBlock / 4 && kBlock <= immediate_limit() ? from_block() : make(shape);
  // Wraps long before a position could overflow.
  constexpr std::int64_t kPeriod = std::int64_t{1} << 62;
  sequence.taken = (sequence.taken + count) % kPeriod;
  return values;
}

Array as_drawn(const Array& words) { return words; }
Array draw_words(const Dims& shape) { return draw<as_drawn>(shape); }

Array upper_half(const Array& words) { return map(Op::Shr, words, word(32)); }
Array lower_half(const Array& words) { return map(Op::And, words, word(0xFFFFFFFF)); }

/// The upper 64 bits of `words * factor`.
Array multiply_high(const Array& words, std::uint64_t factor) {
  const Array high = upper_half(words);
  const Array low = lower_half(words);
  const Number factor_low = word(factor & 0xFFFFFFFF);
  const Array middle = map(Op::Add, map(Op::Mul, high, factor_low), upper_half(map(Op::Mul, low, factor_low)));
  if (factor >> 32 == 0) return upper_half(middle);
  const Number factor_high = word(factor >> 32);
  const Array cross = map(Op::Add, map(Op::Mul, low, factor_high), lower_half(middle));
  return map(Op::Add, map(Op::Mul, high, factor_high), map(Op::Add, upper_half(middle), upper_half(cross)));
}

/// A random fraction times `span`. Rejection would need a loop; instead the fraction has at least 32 bits more
/// than `span`, so no two values' chances differ by more than a part in 2^32.
Array integers_below(const Dims& shape, std::uint64_t span) {
  const Array leading = draw_words(shape);
  Array whole = multiply_high(leading, span);
  if (span >> 32 == 0) return whole;
  const Array fraction = map(Op::Mul, leading, word(span));
  const Array refined = map(Op::Add, fraction, multiply_high(draw_words(shape), span));
  return map(Op::Add, whole, cast(map(Op::Lt, refined, fraction), DType::UInt64));
}

Array uniform_integers(const Dims& shape, const Number& low, const Number& high) {
  const auto first = static_cast<std::uint64_t>(low.to_int());
  const auto end = static_cast<std::uint64_t>(high.to_int());
  if (is_signed(low.dtype) ? high.to_int() <= low.to_int() : end <= first) {
    fail(ErrorKind::Argument, "high must be larger than low");
  }
  Array values = as_type(integers_below(shape, end - first), low.dtype);
  if (first != 0) values = map(Op::Add, values, low);
  if (low.to_int() < high.to_int() && (is_signed(low.dtype) || low.to_int() >= 0)) {
    assume_bounds(values, {low.to_int(), high.to_int() - 1});
  }
  return values;
}

template <DType kType>
Array to_fractions(const Array& words) {
  constexpr bool kSingle = kType == DType::SFloat;
  constexpr int kDigits = kSingle ? std::numeric_limits<float>::digits : std::numeric_limits<double>::digits;
  // Processors convert signed integers faster.
  const Array steps = cast(map(Op::Shr, words, word(64 - kDigits)), kSingle ? DType::Int32 : DType::Int64);
  return map(Op::Mul, cast(steps, kType), Number::from_double(kType, std::ldexp(1.0, -kDigits)));
}

/// Evenly spaced values from 0 up to but not including 1, as many as `dtype` can hold exactly.
Array fractions(const Dims& shape, DType dtype) {
  return dtype == DType::SFloat ? draw<to_fractions<DType::SFloat>>(shape) : draw<to_fractions<DType::DFloat>>(shape);
}

Array uniform_floats(const Dims& shape, DType dtype, double low, double high) {
  const auto number = [&](double value) { return Number::from_double(dtype, value); };
  Array unit = fractions(shape, dtype);
  if (low == 0 && high == 1) return unit;
  Array values = map(Op::Add, map(Op::Mul, unit, number(high - low)), number(low));
  if (!(low < high)) return values;
  // Rounding can reach `high` itself.
  const double last = dtype == DType::SFloat ? std::nextafter(static_cast<float>(high), static_cast<float>(low))
                                             : std::nextafter(high, low);
  return map(Op::Clip, values, number(low), number(last));
}

/// Rounding can reach `high`, so the half below it is the limit.
Array uniform_halves(const Dims& shape, const Number& low, const Number& high) {
  Array values = cast(uniform_floats(shape, DType::SFloat, low.real(), high.real()), low.dtype);
  if (!(low.real() < high.real())) return values;
  const auto bits = high.as<std::uint16_t>();
  const auto below = static_cast<std::uint16_t>(high.real() > 0 ? bits - 1 : (bits | 0x8000) + 1);
  return map(Op::Min, values, Number::from_bytes(high.dtype, &below));
}

}  // namespace

void seed_random(std::uint64_t seed) {
  const Lock lock;
  sequence = {seed, 0};
}

Array random_uniform(const Dims& shape, const Number& low, const Number& high) {
  if (is_integer(low.dtype)) return uniform_integers(shape, low, high);
  if (is_half(low.dtype)) return uniform_halves(shape, low, high);
  const DType part = info(low.dtype).real;
  Array real = uniform_floats(shape, part, low.real(), high.real());
  if (!is_complex(low.dtype)) return real;
  return map(Op::MakeComplex, real, uniform_floats(shape, part, low.imaginary(), high.imaginary()));
}

// The Box-Muller transform, which needs no loop.
Array random_normal(const Dims& shape, const Number& mean, double deviation) {
  if (is_half(mean.dtype)) return cast(random_normal(shape, mean.to(DType::SFloat), deviation), mean.dtype);
  const DType part = info(mean.dtype).real;
  const auto number = [&](double value) { return Number::from_double(part, value); };
  const Array logarithm = map(Op::Log, map(Op::Sub, number(1), fractions(shape, part)));
  Array radius = map(Op::Sqrt, map(Op::Mul, logarithm, number(-2)));
  if (deviation != 1) radius = map(Op::Mul, radius, number(deviation));
  const Array angle = map(Op::Mul, fractions(shape, part), number(2 * std::numbers::pi));
  Array values = map(Op::Mul, radius, map(Op::Cos, angle));
  if (is_complex(mean.dtype)) values = map(Op::MakeComplex, values, map(Op::Mul, radius, map(Op::Sin, angle)));
  return map(Op::Add, values, mean);
}

}  // namespace fumo
