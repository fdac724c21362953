#include "engine/methods/where.hpp"

#include "engine/lock.hpp"
#include "engine/methods/axes.hpp"
#include "engine/methods/support.hpp"

namespace fumo {

using namespace methods;

Array count_of(const Array& bits, bool value, AxisSet axes, bool keep_dims) {
  const std::int64_t length = row_length(bits.shape, axes);
  Array count = reduce(Op::Add, cast(bits, DType::Int64), axes, keep_dims);
  if (!value) count = map(Op::Sub, Number::from_int(DType::Int64, length), count);
  assume_bounds(count, {0, length});
  return count;
}

Array positions_of(const Array& bits, bool value, DType dtype) {
  if (bits.size() == 0) return filled(Number::from_int(dtype, 0), {0});
  // No other thread may change the bits between the count and the search.
  const Lock lock;
  const Array flat = bits.contiguous() ? in_shape(bits, {bits.size()}) : reshape(bits, {bits.size()});
  const Array count = count_of(flat, value, axis_bit(0));
  // One flush stores the bits and counts them.
  if (!is_on_host(count)) evaluate(std::array{flat, count});
  const std::int64_t length = read_element(count).to_int();
  if (length == 0) return filled(Number::from_int(dtype, 0), {0});
  return positions_among(flat.size(), call(Routine::Positions, value ? 1 : 0, dtype, {length}, {&flat, 1}));
}

}  // namespace fumo
