#include "engine/methods/where.hpp"

#include "engine/lock.hpp"
#include "engine/methods/axes.hpp"
#include "engine/methods/support.hpp"
#include "engine/operations/memory_order.hpp"

namespace fumo {
namespace {

using namespace methods;

/// A search of stored bits looks at this many first, then at `kGrowth` times as many, and so on.
constexpr std::int64_t kFirstLook = 256;
constexpr std::int64_t kGrowth = 16;

/// A view of the first elements, at most `count`.
Array corner(Array array, std::int64_t count) {
  for (int axis = array.rank() - 1; axis >= 0; --axis) {
    array.shape[axis] = std::min(array.shape[axis], count);
    count /= array.shape[axis];
  }
  return array;
}

/// An indexed view's positions may still be a recipe.
bool has_host_storage(Array array) {
  array.index = {};
  return is_on_host(array);
}

bool search_all(const Array& bits, bool value) {
  return (read_element(reduce(value ? Op::Max : Op::Min, bits, all_axes(bits.rank()))).to_int() != 0) == value;
}

}  // namespace

bool has_any(const Array& bits, bool value) {
  // A kernel cannot stop early, but the answer is often near the start.
  if (bits.size() >= kFirstLook * kGrowth && has_host_storage(bits)) {
    for (std::int64_t count = kFirstLook; count * kGrowth <= bits.size(); count *= kGrowth) {
      if (search_all(corner(bits, count), value)) return true;
    }
  }
  return search_all(bits, value);
}

Array count_of(const Array& bits, bool value, AxisSet axes, bool keep_dims) {
  const std::int64_t length = row_length(bits.shape, axes);
  Array count = reduce(Op::Add, cast(in_memory_order(bits, axes), DType::Int64), axes, keep_dims);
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
