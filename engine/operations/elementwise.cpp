// Creating arrays, and operations that work element by element.
#include <algorithm>
#include <cmath>

#include "engine/collection.hpp"
#include "engine/immediate.hpp"
#include "engine/record.hpp"
#include "engine/result_type.hpp"

namespace fumo {
namespace {

void check_types(Op op, std::span<const Input> inputs) {
  check(std::ssize(inputs) == info(op).arity, "an operation gets all its operands");
  if (op == Op::PowInt || op == Op::Ldexp)
    return check(inputs.back().dtype() == DType::Int32, "an exponent is an Int32");
  if (op == Op::Select) check(inputs[0].dtype() == DType::Bit, "a condition is a Bit");
  for (const Input& input : inputs.subspan(op == Op::Select ? 1 : 0)) {
    check(input.dtype() == inputs.back().dtype(), "operands share a dtype");
  }
}

NodeRef compute(Op op, DType dtype, const Dims& shape, std::span<const Input> inputs) {
  const std::int64_t count = element_count(shape);
  if (count == 0) [[unlikely]]
    return make_constant(Number::from_int(dtype, 0), shape);
  if (count <= immediate_limit()) {
    if (NodeRef done = try_map(op, dtype, shape, inputs)) return done;
  }
  return record_map(op, dtype, shape, inputs);
}

[[gnu::noinline]] Dims broadcast_shape(std::span<const Input> inputs) {
  Dims shape;
  for (const Input& input : inputs) {
    if (input.array != nullptr) shape = broadcast_shapes(shape, input.array->shape);
  }
  checked_count(shape);
  return shape;
}

/// The shape of all the inputs that have axes, if there are any and they agree.
const Dims* shared_shape(std::span<const Input> inputs) {
  const Dims* shape = nullptr;
  for (const Input& input : inputs) {
    if (input.array == nullptr || input.array->shape.empty()) continue;
    if (shape != nullptr && *shape != input.array->shape) return nullptr;
    shape = &input.array->shape;
  }
  return shape;
}

Array apply_op(Op op, DType dtype, std::span<const Input> inputs) {
  const Dims* shared = shared_shape(inputs);
  const Dims shape = shared != nullptr ? *shared : broadcast_shape(inputs);
  const Operation operation;
  return make_array(dtype, shape, compute(op, dtype, shape, inputs));
}

Array apply_op(Op op, std::span<const Input> inputs) {
  check_types(op, inputs);
  return apply_op(op, result_type(op, inputs[0].dtype(), inputs.back().dtype()), inputs);
}

}  // namespace

Array unallocated(DType dtype, const Dims& shape) {
  if (checked_count(shape) == 0) return filled(Number::from_int(dtype, 0), shape);
  const Lock lock;
  return make_array(dtype, shape, {});
}

bool is_allocated(const Array& array) {
  const Lock lock;
  return static_cast<bool>(storage_of(array.storage).version);
}

void deallocate(const Array& array) {
  const Lock lock;
  Storage& storage = storage_of(array.storage);
  if (!storage.pinned && element_count(storage.shape) != 0) set_version(storage, {});
}

Array filled(const Number& value, const Dims& shape) {
  checked_count(shape);
  const Lock lock;
  return make_array(make_constant(value, shape));
}

Array iota(const Dims& shape, const Dims& strides, std::int64_t offset, std::int64_t points) {
  if (checked_count(shape) == 0) return unallocated(DType::Int64, shape);
  const Operation operation;
  const Layout layout{shape, strides, offset};
  const NodeRef done = points > immediate_limit() ? NodeRef() : try_iota(layout);
  return make_array(done ? done : record_iota(layout));
}

Array from_host(DType dtype, const Dims& shape, const void* elements) {
  if (checked_count(shape) == 0) return unallocated(dtype, shape);
  const Operation operation;
  collect_before_staging(element_count(shape) * size_of(dtype));
  const NodeRef node = make_host_node(dtype, shape);
  backend().host().copy(node->host.data(), elements, node->bytes());
  return make_array(node);
}

[[gnu::flatten]] Array map(Op op, Input a) { return apply_op(op, std::array{a}); }
[[gnu::flatten]] Array map(Op op, Input a, Input b) { return apply_op(op, std::array{a, b}); }

Array map(Op op, Input a, Input b, Input c) {
  const auto is_plain = [](Input limit) { return limit.array == nullptr && std::abs(limit.number->real()) > 0; };
  const bool clamps = op == Op::Clip && a.dtype() == DType::SFloat && is_plain(b) && is_plain(c);
  return apply_op(clamps && kernel_place() == Place::Device ? Op::Clamp : op, std::array{a, b, c});
}

Array cast(const Array& array, DType dtype) {
  return dtype == array.dtype ? copy(array) : apply_op(Op::Cast, dtype, std::array{Input(array)});
}

Array bit_cast(const Array& array, DType dtype) {
  check(size_of(dtype) == size_of(array.dtype), "a bit cast keeps the size");
  return dtype == array.dtype ? copy(array) : apply_op(Op::BitCast, dtype, std::array{Input(array)});
}

Array copy(const Array& array) { return reshape(array, array.shape); }

Array reshape(const Array& array, const Dims& shape) {
  check(checked_count(shape) == array.size(), "a reshape keeps the size");
  const Operation operation;
  return make_array(array.dtype, shape,
                    is_shareable(array) ? NodeRef(&version_of(array.storage))
                                        : compute(Op::Copy, array.dtype, array.shape, std::array{Input(array)}));
}

}  // namespace fumo
