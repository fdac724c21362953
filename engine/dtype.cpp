#include "engine/dtype.hpp"

#include <bit>
#include <cmath>
#include <limits>

#include "engine/half.hpp"

namespace fumo {
namespace {

/// The 64 bits that a float becomes on its way to any integer type.
std::uint64_t integer_bits(double value) {
  constexpr double kTwoTo63 = 9223372036854775808.0;
  if (std::isnan(value)) return 0;
  if (value >= 2 * kTwoTo63) return std::numeric_limits<std::uint64_t>::max();
  if (value >= kTwoTo63) return static_cast<std::uint64_t>(value);
  return static_cast<std::uint64_t>(static_cast<std::int64_t>(std::fmax(value, -kTwoTo63)));
}

/// Truncates, and sets the last bit if that lost anything. Rounding this to a half is then as good as one rounding.
float round_to_odd(double value) {
  const auto nearest = static_cast<float>(value);
  const std::uint32_t truncated =
      std::bit_cast<std::uint32_t>(nearest) - (std::fabs(nearest) > std::fabs(value) ? 1 : 0);
  return std::bit_cast<float>(truncated | (nearest != value ? 1 : 0));
}

template <class T>
Number make(DType type, T real, T imaginary = 0) {
  Number number;
  number.dtype = type;
  if (type == DType::Bit) {
    number.bytes[0] = real != 0 || imaginary != 0 ? 1 : 0;
    return number;
  }
  if (is_half(type)) {
    const std::uint16_t bits = narrow_to_half(type, round_to_odd(static_cast<double>(real)));
    return Number::from_bytes(type, &bits);
  }
  with_real_type(type, [&]<class Part>(Part) {
    const std::array parts{static_cast<Part>(real), static_cast<Part>(imaginary)};
    if (is_complex(type)) {
      std::memcpy(number.bytes.data(), parts.data(), sizeof parts);
    } else {
      std::memcpy(number.bytes.data(), parts.data(), sizeof(Part));
    }
  });
  return number;
}

}  // namespace

Number Number::from_int(DType type, std::int64_t value) { return make(type, value); }
Number Number::from_uint(DType type, std::uint64_t value) { return make(type, value); }

Number Number::from_double(DType type, double real, double imaginary) {
  return is_integer(type) ? make(type, integer_bits(real)) : make(type, real, imaginary);
}

Number Number::from_bytes(DType type, const void* element) {
  Number number;
  number.dtype = type;
  with_element_size(type, [&](auto bytes) { std::memcpy(number.bytes.data(), element, bytes); });
  return number;
}

Number Number::to(DType type) const {
  if (type == dtype) return *this;
  if (is_float(dtype) || is_complex(dtype)) return from_double(type, real(), imaginary());
  return is_signed(dtype) ? from_int(type, to_int()) : from_uint(type, static_cast<std::uint64_t>(to_int()));
}

std::int64_t Number::to_int() const {
  if (is_float(dtype) || is_complex(dtype)) return static_cast<std::int64_t>(integer_bits(real()));
  return with_real_type(dtype, [&]<class T>(T) { return static_cast<std::int64_t>(as<T>()); });
}

double Number::real() const {
  if (is_half(dtype)) return widen_half(dtype, as<std::uint16_t>());
  return with_real_type(dtype, [&]<class T>(T) { return static_cast<double>(as<T>()); });
}

double Number::imaginary() const {
  if (!is_complex(dtype)) return 0;
  return with_real_type(dtype, [&]<class T>(T) { return static_cast<double>(as<std::array<T, 2>>()[1]); });
}

}  // namespace fumo
