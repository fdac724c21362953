#include "engine/methods/bincount.hpp"

#include <algorithm>

#include "engine/lock.hpp"
#include "engine/methods/support.hpp"

namespace fumo {
namespace {

using namespace methods;

void require_an_axis(const Array& array) {
  if (array.rank() == 0) fail(ErrorKind::Dimension, "bincount requires an array of 1 or more dimensions");
}

std::int64_t bins_needed(const Array& values, std::int64_t min_length) {
  const Bounds known = known_bounds(values);
  if (known.low >= 0 && known.high < min_length) return min_length;

  const AxisSet axes = all_axes(values.rank());
  const std::array ends{reduce(Op::Min, values, axes), reduce(Op::Max, values, axes)};
  if (!is_on_host(ends[0])) evaluate(ends);
  if (read_element(ends[0]).real() < 0) fail(ErrorKind::Argument, "array items must be non-negative");
  const auto largest = static_cast<std::uint64_t>(read_element(ends[1]).to_int());
  if (largest >= kMaxElements) fail(ErrorKind::Range, "array items are too large to count");
  return std::max(static_cast<std::int64_t>(largest) + 1, min_length);
}

/// Each row has bins of its own, so one histogram serves them all.
Array histogram(const Array& values, const Array* weights, std::int64_t bins) {
  Dims shape = values.shape;
  shape.back() = bins;
  const std::int64_t size = checked_count(shape);

  Array targets = values;
  if (size != bins) {
    Dims rows = shape;
    rows.back() = 1;
    const DType dtype = position_type(size);
    targets = map(Op::Add, as_type(values, dtype), as_type(iota(rows, row_major_strides(shape)), dtype));
  }
  targets = in_shape(targets, {values.size()});
  if (weights == nullptr) return in_shape(call(Routine::BinCount, 0, DType::UInt32, {size}, {&targets, 1}), shape);
  const std::array inputs{targets, in_shape(*weights, targets.shape)};
  return in_shape(call(Routine::BinCount, 0, weights->dtype, {size}, inputs), shape);
}

}  // namespace

Array count_bins(const Array& values, std::int64_t min_length) {
  // No other thread may write a larger value between the measuring and the counting.
  const Lock lock;
  require_an_axis(values);
  return histogram(values, nullptr, bins_needed(values, min_length));
}

Array weigh_bins(const Array& values, const Array& weights, std::int64_t min_length) {
  const Lock lock;
  require_an_axis(values);
  const std::int64_t bins = bins_needed(values, min_length);
  require_an_axis(weights);
  if (values.shape.back() != weights.shape.back()) {
    fail(ErrorKind::Shape, "size mismatch along last axis between self and weight");
  }
  const Dims shape = broadcast_shapes(values.shape, weights.shape);
  const Array spread = broadcast(weights, shape);
  return histogram(broadcast(values, shape), &spread, bins);
}

}  // namespace fumo
