#include "engine/methods/extremes.hpp"

#include "engine/methods/support.hpp"

namespace fumo {
namespace {

using namespace methods;

constexpr std::int32_t kLeastKey = std::numeric_limits<std::int32_t>::min();
constexpr std::int32_t kGreatestKey = std::numeric_limits<std::int32_t>::max();

/// Integers of 32 bits or fewer that are least where `array` is most extreme, and equal where it is equal.
Array ranking_keys(Op which, const Array& array, bool nan_wins) {
  if (!is_float(array.dtype)) return which == Op::Min ? array : map(Op::Not, array);
  if (is_half(array.dtype)) return ranking_keys(which, widened(array), nan_wins);
  const auto key = [](std::int32_t value) { return Number::from_int(DType::Int32, value); };
  // Both forms turn -0.0 into 0.0.
  const Array signed_values = map(which == Op::Min ? Op::Add : Op::Sub, Number::from_int(array.dtype, 0), array);
  const Array bits = bit_cast(signed_values, DType::Int32);
  const Array ordered = map(Op::Xor, bits, map(Op::And, map(Op::Shr, bits, key(31)), key(kGreatestKey)));
  return map(Op::Select, map(Op::IsNan, array), key(nan_wins ? kLeastKey : kGreatestKey), ordered);
}

/// One reduction over words that hold a key above a place, so a lazy operand is computed once and never stored.
Array place_by_packing(Op which, const Array& array, const Along& along) {
  const DType word = array.dtype == DType::UInt32 ? DType::UInt64 : DType::Int64;
  const Array keys = map(Op::Shl, cast(ranking_keys(which, array, along.nan), word), Number::from_int(word, 32));
  const Array words = map(Op::Or, keys, as_type(places_in_row(array.shape, along.axes), word));
  return cast(reduce(Op::Min, words, along.axes, along.keep_dims), DType::Int32);
}

/// Finds the extreme, then the first element that equals it.
Array place_by_search(Op which, const Array& array, const Along& along, std::int64_t length) {
  Array found = map(Op::Eq, array, extreme(which, array, along.keeping_dims()));
  if (along.nan && is_float(array.dtype)) found = map(Op::Or, found, map(Op::IsNan, array));
  const Number nowhere = Number::from_int(DType::Int64, length);
  const Array places = map(Op::Select, found, places_in_row(array.shape, along.axes), nowhere);
  Array first = reduce(Op::Min, places, along.axes, along.keep_dims);
  if (is_float(array.dtype)) first = map(Op::Rem, first, nowhere);
  return as_type(first, position_type(array.size()));
}

}  // namespace

Array extreme(Op which, const Array& array, const Along& along) {
  Array found = reduce(which, array, along.axes, along.keep_dims);
  if (!along.nan || !is_float(array.dtype)) return found;
  const Array has_nan = reduce(Op::Max, map(Op::IsNan, array), along.axes, along.keep_dims);
  return map(Op::Select, has_nan, not_a_number(array.dtype), found);
}

std::array<Array, 2> both_extremes(const Array& array, const Along& along) {
  Array greatest = extreme(Op::Max, array, along);
  if (!along.nan && is_float(array.dtype)) greatest = replace_nan(greatest, Number::from_int(array.dtype, 0));
  return {extreme(Op::Min, array, along), std::move(greatest)};
}

Array peak_to_peak(const Array& array, const Along& along) {
  return map(Op::Sub, extreme(Op::Max, array, along), reduce(Op::Min, array, along.axes, along.keep_dims));
}

Array extreme_place(Op which, const Array& array, const Along& along) {
  const std::int64_t length = row_length(array.shape, along.axes);
  const bool packs = size_of(array.dtype) <= 4 && position_type(array.size()) == DType::Int32;
  return positions_among(length,
                         packs ? place_by_packing(which, array, along) : place_by_search(which, array, along, length));
}

Array extreme_position(Op which, const Array& array, const Along& along) {
  const Array positions = flat_positions(extreme_place(which, array, along.keeping_dims()), array.shape, along.axes);
  return in_shape(positions, reduced_shape(array.shape, along.axes, along.keep_dims));
}

}  // namespace fumo
