#include "engine/methods/extremes.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "engine/graph/storage.hpp"
#include "engine/immediate.hpp"
#include "engine/lock.hpp"
#include "engine/methods/along_axis.hpp"
#include "engine/methods/sorting.hpp"
#include "engine/methods/support.hpp"
#include "engine/operations/indexing.hpp"

namespace fumo {
namespace {

using namespace methods;

constexpr std::int32_t kLeastKey = std::numeric_limits<std::int32_t>::min();
constexpr std::int32_t kGreatestKey = std::numeric_limits<std::int32_t>::max();
/// So many passes over an array still take less than a sort of it.
constexpr std::int64_t kFewPlaces = 10;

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

bool packs(const Array& array) { return size_of(array.dtype) <= 4 && position_type(array.size()) == DType::Int32; }

/// Words that hold a key above a place. No two in a row are equal, and the least is the first extreme's.
Array packed_words(Op which, const Array& array, const Array& places, bool nan_wins) {
  const DType word = array.dtype == DType::UInt32 ? DType::UInt64 : DType::Int64;
  const Array keys = map(Op::Shl, cast(ranking_keys(which, array, nan_wins), word), Number::from_int(word, 32));
  return map(Op::Or, keys, as_type(places, word));
}

/// One reduction, so a lazy operand is computed once and never stored.
Array place_by_packing(Op which, const Array& array, const Array& places, const Along& along) {
  return cast(reduce(Op::Min, packed_words(which, array, places, along.nan), along.axes, along.keep_dims),
              DType::Int32);
}

/// A reduction for each place, over the words above the last one found.
Array places_one_by_one(Op which, const Array& array, std::int64_t count, int axis) {
  const Array words = packed_words(which, array, places_in_row(array.shape, axis_bit(axis)), false);
  Dims shape = array.shape;
  shape[axis] = count;
  const Array ranks = places_in_row(shape, axis_bit(axis));
  Array found = reduce(Op::Min, words, axis_bit(axis), true);
  Array chosen = found;
  for (std::int64_t rank = 1; rank < count; ++rank) {
    const Array rest = map(Op::Select, map(Op::Gt, words, found), words, identity_of(Op::Min, words.dtype));
    found = reduce(Op::Min, rest, axis_bit(axis), true);
    chosen = map(Op::Select, map(Op::Eq, ranks, Number::from_int(DType::Int64, rank)), found, chosen);
  }
  return cast(chosen, DType::Int32);
}

Array places_by_sorting(Op which, const Array& array, std::int64_t count, int axis) {
  const Array keys = which == Op::Min ? array : map(is_float(array.dtype) ? Op::Neg : Op::Not, widened(array));
  return copy(slice(sorting_places(keys, axis_bit(axis)), axis, 0, count));
}

/// Finds the extreme, then the first element that equals it.
Array place_by_search(Op which, const Array& array, const Array& places, const Along& along) {
  Array found = map(Op::Eq, array, extreme(which, array, along.keeping_dims()));
  if (along.nan && is_float(array.dtype)) found = map(Op::Or, found, map(Op::IsNan, array));
  const Number nowhere = Number::from_int(position_type(array.size()), places.size());
  const Array matches = map(Op::Select, found, as_type(places, nowhere.dtype), nowhere);
  Array first = reduce(Op::Min, matches, along.axes, along.keep_dims);
  return is_float(array.dtype) ? map(Op::Rem, first, nowhere) : first;
}

/// Fewer elements than this stay in the cache for a second pass, and so does a row up to this length.
constexpr std::int64_t kCachedElements = 1 << 20;
constexpr std::int64_t kCachedRow = 1 << 14;
/// In a shorter line, one chunk is too large a part.
constexpr std::int64_t kLeastChunkedLine = 128;

/// A recipe would have to be stored for the search to come back to it.
bool suits_chunks(const Array& array, int axis) {
  if (array.size() < kCachedElements || (array.indexed() && !is_separable(array)) || array.rank() == kMaxRank)
    return false;
  const bool is_row = fastest_axis(array.shape, array.strides) == axis;
  const Lock lock;
  return array.shape[axis] > (is_row ? kCachedRow : kLeastChunkedLine) && version_of(array.storage).stored();
}

/// One pass finds each chunk's extreme. Only the first best chunk and the line's leftover end are then searched.
Array place_by_chunks(Op which, const Array& array, int axis, bool nan) {
  const auto whole = [](std::int64_t value) { return Number::from_int(DType::Int64, value); };
  const auto search = [&](const Array& lines) {
    return cast(place_by_search(which, lines, places_in_row(lines.shape, axis_bit(axis)), {axis_bit(axis), true, nan}),
                DType::Int64);
  };
  const std::int64_t length = array.shape[axis];
  const std::int64_t chunk = std::int64_t{1} << std::bit_width(static_cast<std::uint64_t>(length)) / 2;
  const std::int64_t chunks = length / chunk;
  Array split = expand(slice(array, axis, 0, chunks, chunk), axis + 1);
  split.shape[axis + 1] = chunk;
  split.strides[axis + 1] = array.strides[axis];
  const Array best = search(extreme(which, split, {axis_bit(axis + 1), false, nan}));
  const auto place_of = [&](const Array& candidate) {
    const Array follows = map(Op::Select, map(Op::Lt, candidate, whole(chunk)), best, whole(chunks - 1));
    return map(Op::Add, map(Op::Mul, follows, whole(chunk)), candidate);
  };
  const Array candidates = places_in_row(slice(array, axis, 0, chunk + length % chunk).shape, axis_bit(axis));
  const Array places = positions_among(length, place_of(candidates));
  return cast(place_of(search(take_along_axis(array, places, axis))), position_type(array.size()));
}

Array place_in_row_major_order(Op which, const Array& array, const Array& places, const Along& along) {
  if (packs(array)) return place_by_packing(which, array, places, along);
  Array lines = array;
  const bool is_flat = along.axes == all_axes(array.rank()) && places.contiguous() && restride(lines, {array.size()});
  const int axis = is_flat ? 0 : std::countr_zero(along.axes);
  if (!(is_flat || std::has_single_bit(along.axes)) || !suits_chunks(lines, axis)) {
    return place_by_search(which, array, places, along);
  }
  return reshape(place_by_chunks(which, lines, axis, along.nan),
                 reduced_shape(array.shape, along.axes, along.keep_dims));
}

/// A reduction of a map walks it in row-major order, so the axes are first put in the order of their strides.
Array place_by_kernels(Op which, const Array& array, const Along& along) {
  const Array places = places_in_row(array.shape, along.axes);
  if (fastest_axis(array.shape, array.strides) == array.rank() - 1)
    return place_in_row_major_order(which, array, places, along);
  Dims order(array.rank());
  std::ranges::iota(order, 0);
  std::ranges::stable_sort(order, {},
                           [&](std::int64_t axis) { return -std::abs(array.strides[static_cast<int>(axis)]); });
  Dims back(array.rank());
  AxisSet axes = 0;
  for (int axis = 0; axis < array.rank(); ++axis) {
    back[static_cast<int>(order[axis])] = axis;
    if (has_axis(along.axes, static_cast<int>(order[axis]))) axes |= axis_bit(axis);
  }
  const Array found =
      place_in_row_major_order(which, permute(array, order), permute(places, order), {axes, true, along.nan});
  return reshape(permute(found, back), reduced_shape(array.shape, along.axes, along.keep_dims));
}

/// A loop over this many elements takes less than the several operations above would.
constexpr std::int64_t kLoopedElements = 256;

Array place_by_looping(Op which, const Array& array, const Along& along, std::int64_t length) {
  std::array<std::int32_t, kLoopedElements> places;
  with_real_type(array.dtype, [&]<class T>(T) {
    std::array<T, kLoopedElements> elements;
    read_all(to_rows(array, along.axes), elements.data());
    const auto beats = [&](T challenger, T best) {
      if (std::isnan(challenger) != std::isnan(best)) return std::isnan(challenger) == along.nan;
      return which == Op::Min ? challenger < best : challenger > best;
    };
    for (std::int64_t row = 0; row < array.size() / length; ++row) {
      const auto points = std::span(elements).subspan(row * length, length);
      places[row] = static_cast<std::int32_t>(std::ranges::min_element(points, beats) - points.begin());
    }
  });
  return from_host(DType::Int32, reduced_shape(array.shape, along.axes, along.keep_dims), places.data());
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
  const bool is_few = array.size() > 0 && array.size() <= std::min(kLoopedElements, immediate_limit());
  if (is_few && !is_half(array.dtype) && is_on_host(array)) {
    return positions_among(length, place_by_looping(which, array, along, length));
  }
  return positions_among(length, place_by_kernels(which, array, along));
}

Array leading_places(Op which, const Array& array, std::int64_t count, int axis) {
  if (count == 1) return extreme_place(which, array, {axis_bit(axis), true});
  const auto find = count <= kFewPlaces && packs(array) ? places_one_by_one : places_by_sorting;
  return positions_among(array.shape[axis], find(which, array, count, axis));
}

Array extreme_position(Op which, const Array& array, const Along& along) {
  const Array positions = flat_positions(extreme_place(which, array, along.keeping_dims()), array.shape, along.axes);
  return in_shape(positions, reduced_shape(array.shape, along.axes, along.keep_dims));
}

}  // namespace fumo
