#include "engine/methods/statistics.hpp"

#include <bit>
#include <cmath>

#include "engine/methods/cumulative.hpp"
#include "engine/methods/support.hpp"
#include "engine/methods/where.hpp"
#include "engine/operations/memory_order.hpp"
#include "engine/plan/order.hpp"

namespace fumo {
namespace {

using namespace methods;

bool skips_nan(const Array& array, const Along& along) { return along.nan && may_hold_nan(array.dtype); }

Array total(const Array& array, const Along& along) { return reduce(Op::Add, array, along.axes, along.keep_dims); }

/// A reduction cannot multiply complex numbers, nor round a half at each step, so this is the end of a scan.
Array multiply_in_turn(const Array& rows) {
  return pick(cumulative(Op::Mul, rows, axis_bit(1), false), 1, rows.shape[1] - 1);
}

/// Each step of a scan waits for the last, so a long row is first folded in four by one elementwise kernel.
Array multiply_rows(const Array& rows) {
  constexpr std::int64_t kLongRow = 256;
  const std::int64_t length = rows.shape[1];
  if (length < kLongRow) return multiply_in_turn(rows);
  const std::int64_t quarter = length / 4;
  const auto part = [&](int i) { return slice(rows, 1, i * quarter, quarter); };
  Array result = multiply_in_turn(map(Op::Mul, map(Op::Mul, part(0), part(1)), map(Op::Mul, part(2), part(3))));
  for (std::int64_t left = 4 * quarter; left < length; ++left) result = map(Op::Mul, result, pick(rows, 1, left));
  return result;
}

Array product_by_scan(const Array& array, const Along& along) {
  return reshape(multiply_rows(to_rows(array, along.axes)), reduced_shape(array.shape, along.axes, along.keep_dims));
}

/// Partial products can overflow beside a factor of 0. Of finite factors that makes 0, not NaN.
Array float_product(const Array& array, const Along& along) {
  Array result =
      is_half(array.dtype) ? product_by_scan(array, along) : reduce(Op::Mul, array, along.axes, along.keep_dims);
  if (row_length(array.shape, along.axes) <= kSequentialPoints) return result;
  const Number zero = Number::from_int(array.dtype, 0);
  const Array sizes = map(Op::Select, map(Op::IsFinite, array), map(Op::Abs, array), Number::from_int(array.dtype, -1));
  const Array vanishes = map(Op::Eq, reduce(Op::Min, sizes, along.axes, along.keep_dims), zero);
  return map(Op::Select, vanishes, replace_nan(result, zero), result);
}

Array fold(Op combine, const Array& array, const Along& along) {
  if (skips_nan(array, along)) {
    return fold(combine, replace_nan(array, identity_of(combine, array.dtype)), {along.axes, along.keep_dims});
  }
  if (combine == Op::Mul && is_complex(array.dtype)) return product_by_scan(array, along);
  if (combine == Op::Mul && is_float(array.dtype)) return float_product(array, along);
  if (size_of(array.dtype) < 8 && !may_hold_nan(array.dtype)) {
    return fold(combine, cast(array, is_unsigned(array.dtype) ? DType::UInt64 : DType::Int64), along);
  }
  return reduce(combine, array, along.axes, along.keep_dims);
}

template <class Function>
Array on_each_part(const Array& array, const Function& function) {
  if (!is_complex(array.dtype)) return function(array);
  return map(Op::MakeComplex, function(map(Op::Real, array)), function(map(Op::Imag, array)));
}

/// Calls `moment(values, source)` with the array as floats of at least single precision, and as it is.
template <class Moment>
Array from_floats(const Array& array, const Along& along, const Moment& moment) {
  const Array source = in_memory_order(array, along.axes);
  const auto of_floats = [&](const Array& values) { return moment(values, source); };
  return may_hold_nan(array.dtype) ? in_accumulator(source, of_floats) : of_floats(cast(source, DType::DFloat));
}

Array squared_magnitude(const Array& array) {
  if (!is_complex(array.dtype)) return map(Op::Square, array);
  return map(Op::Add, map(Op::Square, map(Op::Real, array)), map(Op::Square, map(Op::Imag, array)));
}

/// The sum of `terms` over their count, less `lost`. It is `source` whose NaNs may be skipped.
Array average(const Array& terms, const Array& source, const Along& along, std::int64_t lost = 0) {
  const DType real = info(terms.dtype).real;
  const auto divide = [](const Array& sums, Input count) {
    return on_each_part(sums, [&](const Array& part) { return map(Op::Div, part, count); });
  };
  if (!skips_nan(source, along)) {
    return divide(total(terms, along), Number::from_int(real, row_length(terms.shape, along.axes) - lost));
  }
  const Array skipped = map(Op::IsNan, source);
  // Unsigned, as in Numo, which makes the variance of no numbers 0.
  Array count = cast(count_of(skipped, false, along.axes, along.keep_dims), DType::UInt64);
  if (lost != 0) count = map(Op::Sub, count, Number::from_int(DType::UInt64, lost));
  return divide(total(map(Op::Select, skipped, Number::from_int(terms.dtype, 0), terms), along), cast(count, real));
}

Array spread(const Array& values, const Array& source, const Along& along) {
  const Array centre = average(values, source, along.keeping_dims());
  return average(squared_magnitude(map(Op::Sub, values, centre)), source, along, 1);
}

/// Takes from `rest` the bits that survive adding `scale`, a power of two far above it.
Array split_off(Array& rest, const Array& scale) {
  Array leading = map(Op::Sub, map(Op::Add, rest, scale), scale);
  rest = map(Op::Sub, rest, leading);
  return leading;
}

/// `a + b + small`, keeping what the first addition rounds away (Knuth's two-sum).
Array add_carefully(const Array& a, const Array& b, const Array& small) {
  const Array rounded = map(Op::Add, a, b);
  const Array from_b = map(Op::Sub, rounded, a);
  const Array error = map(Op::Add, map(Op::Sub, a, map(Op::Sub, rounded, from_b)), map(Op::Sub, b, from_b));
  return map(Op::Add, rounded, map(Op::Add, error, small));
}

/// Cuts each term at two fixed binary places (Rump, Ogita and Oishi's extraction). The upper two pieces then add
/// up exactly in any order, and only the lowest rounds.
Array split_sum(const Array& terms, const Along& along) {
  const int headroom =
      static_cast<int>(std::bit_width(static_cast<std::uint64_t>(row_length(terms.shape, along.axes) + 1)));
  const auto power_of_two = [](int exponent) { return Number::from_double(DType::DFloat, std::ldexp(1.0, exponent)); };
  const Array largest = reduce(Op::Max, map(Op::Abs, terms), along.axes, true);
  const Array scale = map(Op::Ldexp, power_of_two(headroom), map(Op::FrexpExponent, largest));

  Array rest = terms;
  const Array high = split_off(rest, scale);
  const Array middle =
      split_off(rest, map(Op::Mul, scale, power_of_two(headroom - std::numeric_limits<double>::digits)));
  const Array result = add_carefully(total(high, along), total(middle, along), total(rest, along));
  // Infinities, and terms so large that the scale overflows, cannot be split.
  return map(Op::Select, map(Op::IsFinite, result), result, total(terms, along));
}

}  // namespace

Array sum(const Array& array, const Along& along) { return fold(Op::Add, in_memory_order(array, along.axes), along); }

Array product(const Array& array, const Along& along) { return fold(Op::Mul, array, along); }

Array compensated_sum(const Array& array, const Along& along) {
  const Array source = in_memory_order(array, along.axes);
  const Array terms = along.nan ? replace_nan(source, Number::from_int(array.dtype, 0)) : source;
  return on_each_part(terms, [&](const Array& part) { return split_sum(part, along); });
}

Array mean(const Array& array, const Along& along) {
  return from_floats(array, along,
                     [&](const Array& values, const Array& source) { return average(values, source, along); });
}

Array variance(const Array& array, const Along& along) {
  return from_floats(array, along,
                     [&](const Array& values, const Array& source) { return spread(values, source, along); });
}

Array standard_deviation(const Array& array, const Along& along) {
  return from_floats(array, along, [&](const Array& values, const Array& source) {
    return map(Op::Sqrt, spread(values, source, along));
  });
}

Array root_mean_square(const Array& array, const Along& along) {
  return from_floats(array, along, [&](const Array& values, const Array& source) {
    return map(Op::Sqrt, average(squared_magnitude(values), source, along));
  });
}

}  // namespace fumo
