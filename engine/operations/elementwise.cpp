// Creating arrays, and operations that work element by element.
#include <algorithm>
#include <cmath>

#include "engine/collection.hpp"
#include "engine/immediate.hpp"
#include "engine/record.hpp"
#include "engine/result_type.hpp"

namespace fumo {
namespace {

bool broadcasts_to(const Dims& from, const Dims& to) {
  if (from.size() > to.size()) return false;
  const std::int64_t* extent = to.end() - from.size();
  for (const std::int64_t own : from) {
    if (own != *extent++ && own != 1) return false;
  }
  return true;
}

/// The count is known when compiling, so that the loops over them unroll.
template <std::size_t kCount>
using Inputs = std::array<Input, kCount>;

template <std::size_t kCount>
void check_types(Op op, const Inputs<kCount>& inputs) {
  check(kCount == info(op).arity, "an operation gets all its operands");
  const DType last = inputs.back().dtype();
  if constexpr (kCount == 2) {
    const bool has_exponent = op == Op::PowInt || op == Op::Ldexp;
    check(last == (has_exponent ? DType::Int32 : inputs[0].dtype()),
          "operands share a dtype, or are an Int32 exponent");
  } else if constexpr (kCount == 3) {
    check(inputs[0].dtype() == (op == Op::Select ? DType::Bit : last) && inputs[1].dtype() == last,
          "operands share a dtype, or are a Bit condition");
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

/// The shape of an input to which all the others broadcast, if there is one.
template <std::size_t kCount>
const Dims* widest_shape(const Inputs<kCount>& inputs) {
  const Dims* widest = nullptr;
#pragma GCC unroll 3
  for (const Input& input : inputs) {
    if (input.array == nullptr) continue;
    const Dims& shape = input.array->shape;
    if (widest == nullptr) {
      widest = &shape;
    } else if (shape != *widest && !broadcasts_to(shape, *widest)) {
      if (!broadcasts_to(*widest, shape)) return nullptr;
      widest = &shape;
    }
  }
  return widest;
}

[[gnu::noinline]] NodeRef compute_stretched(Op op, DType dtype, std::span<const Input> inputs) {
  Dims shape;
  for (const Input& input : inputs) {
    if (input.array != nullptr) shape = broadcast_shapes(shape, input.array->shape);
  }
  checked_count(shape);
  return compute(op, dtype, shape, inputs);
}

template <std::size_t kCount>
Array apply_op(Op op, DType dtype, const Inputs<kCount>& inputs) {
  const Operation operation;
  const Dims* shape = widest_shape(inputs);
  NodeRef result = shape != nullptr ? compute(op, dtype, *shape, inputs) : compute_stretched(op, dtype, inputs);
  const Dims& own_shape = result->shape;
  return make_array(dtype, own_shape, std::move(result));
}

template <std::size_t kCount>
Array apply_op(Op op, const Inputs<kCount>& inputs) {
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
  backend().host().copy(node->host().data(), elements, node->bytes());
  return make_array(node);
}

[[gnu::flatten]] Array map(Op op, Input a) { return apply_op(op, std::array{a}); }
[[gnu::flatten]] Array map(Op op, Input a, Input b) { return apply_op(op, std::array{a, b}); }

[[gnu::flatten]] Array map(Op op, Input a, Input b, Input c) {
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
