#include "ruby_ext/ext/numbers.hpp"

#include <climits>
#include <cstring>
#include <format>
#include <limits>
#include <type_traits>

#include "ruby_ext/ext/scalar.hpp"

namespace fumo::ruby {
namespace {

/// Calls one of Ruby's conversions, which may raise.
template <class Result>
Result converted(Result (*convert)(VALUE), VALUE value) {
  Result result{};
  protect([&] {
    result = convert(value);
    return Qnil;
  });
  return result;
}

template <class T>
Number number_of(DType dtype, T real, T imaginary = 0) {
  Number number;
  number.dtype = dtype;
  std::memcpy(number.bytes.data(), &real, sizeof real);
  std::memcpy(number.bytes.data() + sizeof real, &imaginary, sizeof imaginary);
  return number;
}

std::int64_t to_integer(VALUE value, DType dtype) {
  if (RB_FIXNUM_P(value)) {
    const Bounds accepted = accepted_integers(dtype);
    const std::int64_t integer = RB_FIX2LONG(value);
    if (integer >= accepted.low && integer <= accepted.high) return integer;
  }
  if (size_of(dtype) < 8) {
    return is_signed(dtype) ? converted(rb_num2int, value) : static_cast<std::int64_t>(converted(rb_num2uint, value));
  }
  return is_signed(dtype) ? converted(rb_num2long, value) : static_cast<std::int64_t>(converted(rb_num2ulong, value));
}

bool to_bit(VALUE value) {
  if (RB_FIXNUM_P(value)) return value != INT2FIX(0);
  if (value == Qtrue || !RTEST(value)) return RTEST(value);
  return !RTEST(protect([&] { return rb_equal(value, INT2FIX(0)); }));
}

Number to_inexact(VALUE value, DType dtype) {
  double real = std::numeric_limits<double>::quiet_NaN();
  double imaginary = 0;
  if (is_complex(dtype) && RB_TYPE_P(value, T_COMPLEX)) {
    real = to_double(rb_complex_real(value));
    imaginary = to_double(rb_complex_imag(value));
  } else if (value != Qnil || is_complex(dtype)) {
    real = to_double(value);
  }
  if (info(dtype).real == DType::DFloat) return number_of(dtype, real, imaginary);
  return Number::from_double(dtype, real, imaginary);
}

template <class T>
VALUE read_real(const void* element) {
  T value;
  std::memcpy(&value, element, sizeof value);
  if constexpr (std::is_floating_point_v<T>) {
    return DBL2NUM(value);
  } else {
    return std::is_signed_v<T> ? LL2NUM(value) : ULL2NUM(value);
  }
}

template <class T>
VALUE read_complex(const void* element) {
  return rb_complex_raw(read_real<T>(element), read_real<T>(static_cast<const char*>(element) + sizeof(T)));
}

template <DType kType>
VALUE read_half(const void* element) {
  return DBL2NUM(Number::from_bytes(kType, element).real());
}

ElementReader reader_of(DType dtype) {
  if (is_half(dtype)) return dtype == DType::HFloat ? read_half<DType::HFloat> : read_half<DType::BFloat>;
  return with_real_type(dtype, [dtype]<class T>(T) { return is_complex(dtype) ? read_complex<T> : read_real<T>; });
}

const auto kReaders = [] {
  std::array<ElementReader, kDTypes.size()> readers{};
  for (std::size_t i = 0; i < readers.size(); ++i) readers[i] = reader_of(static_cast<DType>(i));
  return readers;
}();

Dims to_extents(Args extents) {
  if (extents.size() > kMaxRank) fail(ErrorKind::Argument, std::format("ndim exceeds maximum dimension {}", kMaxRank));
  Dims shape;
  for (const VALUE extent : extents) shape.push_back(to_int64(extent));
  checked_count(shape);
  return shape;
}

}  // namespace

Bounds accepted_integers(DType dtype) {
  if (size_of(dtype) == 8) return {INT64_MIN, INT64_MAX};
  return {INT_MIN, is_signed(dtype) ? std::int64_t{INT_MAX} : std::int64_t{UINT_MAX}};
}

std::int64_t convert_to_int64(VALUE value) { return converted(rb_num2long, plain_number(value)); }

double to_double(VALUE value) {
  if (RB_FLOAT_TYPE_P(value)) return rb_float_value(value);
  if (RB_FIXNUM_P(value)) return static_cast<double>(RB_FIX2LONG(value));
  return is_scalar(value) ? to_double(scalar_value(value)) : converted(rb_num2dbl, value);
}

int to_int32(VALUE value) { return static_cast<int>(to_integer(plain_number(value), DType::Int32)); }

Number to_number(VALUE value, DType dtype) {
  if (RB_FLONUM_P(value)) {
    if (dtype == DType::DFloat) return number_of(dtype, rb_float_value(value));
    if (dtype == DType::SFloat) return number_of(dtype, static_cast<float>(rb_float_value(value)));
  }
  value = plain_number(value);
  if (dtype == DType::Bit) return number_of<std::uint8_t>(dtype, to_bit(value) ? 1 : 0);
  if (!is_integer(dtype)) return to_inexact(value, dtype);
  const std::int64_t integer = to_integer(value, dtype);
  return with_real_type(dtype, [&]<class T>(T) { return number_of(dtype, static_cast<T>(integer)); });
}

ElementReader element_reader(DType dtype) { return kReaders[static_cast<std::size_t>(dtype)]; }

VALUE to_ruby(const Dims& dims) {
  const VALUE list = rb_ary_new_capa(dims.size());
  for (const auto value : dims) rb_ary_push(list, LL2NUM(value));
  return list;
}

Dims to_shape(Args extents) {
  if (extents.size() == 1 && RB_TYPE_P(extents[0], T_ARRAY)) {
    // `to_int` may change the Array, so work from a copy.
    VALUE list = extents[0];
    std::array<VALUE, kMaxRank + 1> copy;
    const auto count = std::min<std::size_t>(RARRAY_LEN(list), copy.size());
    for (std::size_t i = 0; i < count; ++i) copy[i] = RARRAY_AREF(list, static_cast<long>(i));
    return to_extents(Args(copy.data(), count));
  }
  return to_extents(extents);
}

}  // namespace fumo::ruby
