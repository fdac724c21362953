#include "engine/immediate.hpp"

#include <algorithm>

#include "engine/plan/order.hpp"

namespace fumo {
namespace {

bool is_at_hand(const StorageRef& storage) {
  const Node& version = version_of(storage);
  return version.on_host() || version.kind == NodeKind::Constant;
}

void copy_out(const Node& node, const Layout& layout, char* to) {
  const bool constant = !node.stored();
  const char* from = constant ? reinterpret_cast<const char*>(node.constant.bytes.data())
                              : node.host().data() + layout.offset * size_of(node.dtype);
  copy_strided(node.dtype, layout.shape, to, row_major_strides(layout.shape), from,
               constant ? Dims(layout.shape.size()) : layout.strides);
}

void copy_out(const Array& array, const Dims& shape, char* to) {
  const Node& node = version_of(array.storage);
  const Layout layout{shape, broadcast_strides(array, shape), array.offset};
  if (!array.indexed() || !node.stored()) return copy_out(node, layout, to);
  const std::int64_t count = element_count(shape);
  const Buffer positions(Place::Host, count * sizeof(std::int64_t));
  copy_out(version_of(array.index), layout, positions.data());
  gather(array.dtype, to, node.host().data(), reinterpret_cast<const std::int64_t*>(positions.data()), count);
}

NodeRef counted(NodeRef result) {
  ++counters.immediate;
  return result;
}

}  // namespace

bool is_at_hand(const Array& array) {
  return is_at_hand(array.storage) && (!array.indexed() || is_at_hand(array.index));
}

void HostElements::load(Input input, const Dims& shape, bool may_repeat) {
  const Node* node = input.array == nullptr ? nullptr : &version_of(input.array->storage);
  const std::int64_t count = element_count(shape);
  if (node == nullptr || !node->stored()) {
    data_ = reinterpret_cast<const char*>((node == nullptr ? *input.number : node->constant).bytes.data());
    repeated_ = may_repeat;
    if (may_repeat) return;
    copy_ = Buffer(Place::Host, count * size_of(input.dtype()));
    copy_strided(input.dtype(), {count}, copy_.data(), {1}, data_, {0});
    data_ = copy_.data();
    return;
  }
  const Array& array = *input.array;
  const std::int64_t own = array.size();
  if (array.contiguous() && (own == count || (own == 1 && may_repeat))) {
    data_ = node->host().data() + array.offset * size_of(array.dtype);
    repeated_ = own != count;
    return;
  }
  copy_ = Buffer(Place::Host, count * size_of(array.dtype));
  copy_out(array, shape, copy_.data());
  data_ = copy_.data();
}

NodeRef try_map(Op op, DType dtype, const Dims& shape, std::span<const Input> inputs) {
  if (element_count(shape) > immediate_limit()) return {};
  for (const Input& input : inputs) {
    if (!is_at_hand(input)) return {};
  }
  NodeRef result = make_host_node(dtype, shape);
  if (op == Op::Copy && inputs[0].array != nullptr) {
    copy_out(*inputs[0].array, shape, result->host().data());
    return counted(std::move(result));
  }
  std::array<HostElements, 3> elements;
  std::array<HostOperand, 3> operands{};
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    elements[i].load(inputs[i], shape, true);
    operands[i] = {elements[i].data(), inputs[i].dtype(), elements[i].repeated()};
  }
  static HostLoops& loops = backend().host();
  if (!loops.map(op, dtype, {operands.data(), inputs.size()}, result->host().data(), result->size)) return {};
  return counted(std::move(result));
}

NodeRef try_iota(const Layout& layout) {
  if (element_count(layout.shape) > immediate_limit()) return {};
  NodeRef result = make_host_node(DType::Int64, layout.shape);
  auto* out = reinterpret_cast<std::int64_t*>(result->host().data());
  const std::int64_t length = layout.shape.empty() ? 1 : layout.shape.back();
  const std::int64_t step = layout.shape.empty() ? 0 : layout.strides.back();
  for_each_row(layout.shape, layout.strides, layout.strides, [&](std::int64_t start, std::int64_t) {
    for (std::int64_t i = 0; i < length; ++i) *out++ = layout.offset + start + i * step;
  });
  return counted(std::move(result));
}

NodeRef try_reduce(Op combine, const Array& array, AxisSet axes, const Dims& shape, bool across) {
  const std::int64_t points = array.size();
  if (points > immediate_limit() || !is_at_hand(array)) return {};
  const std::int64_t outputs = element_count(shape);
  const std::int64_t length = points / outputs;
  const BasicOrder<Int> order = reduction_order(backend().target(), outputs, length, across);
  if (order.chunk.hint() != 0) return {};

  HostRows rows{nullptr, array.dtype, outputs, length, length, 1};
  HostElements elements;
  if (outputs == 1) {
    elements.load(array, array.shape, false);
  } else {
    Dims kept_first;
    for (const bool reduced : {false, true}) {
      for (int axis = 0; axis < array.rank(); ++axis) {
        if (has_axis(axes, axis) == reduced) kept_first.push_back(axis);
      }
    }
    Array table = permute(array, kept_first);
    const Node& node = version_of(array.storage);
    if (node.stored() && !table.indexed() && restride(table, {outputs, length})) {
      rows = {node.host().data() + table.offset * size_of(array.dtype),
              array.dtype,
              outputs,
              table.strides[0],
              length,
              table.strides[1]};
    } else {
      elements.load(table, table.shape, false);
    }
  }
  if (rows.data == nullptr) rows.data = elements.data();
  NodeRef result = make_host_node(array.dtype, shape);
  backend().host().reduce(combine, rows, {order.lanes.hint(), order.run, 0, order.across}, result->host().data());
  return counted(std::move(result));
}

NodeRef try_call(Routine routine, std::int64_t option, DType dtype, const Dims& shape, std::span<const Array> inputs) {
  if (element_count(shape) > immediate_limit()) return {};
  std::array<Tensor, 3> tensors{};
  std::array<HostElements, 3> copies;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const Array& input = inputs[i];
    if (input.size() > immediate_limit() || !is_at_hand(input)) return {};
    const Node& node = version_of(input.storage);
    if (node.stored()) {
      tensors[i] = {node.host().data() + input.offset * size_of(input.dtype), input.dtype, input.shape, input.strides};
    } else {
      // The strides stay, because a library may round differently for another layout.
      const Span span = layout_of(input).span();
      copies[i].load(node.constant, {span.size()}, false);
      char* const first = const_cast<char*>(copies[i].data()) + (input.offset - span.begin) * size_of(input.dtype);
      tensors[i] = {first, input.dtype, input.shape, input.strides};
    }
  }
  NodeRef result = make_host_node(dtype, shape);
  const Tensor output{result->host().data(), dtype, shape, row_major_strides(shape)};
  if (!backend().host().call({routine, option, {tensors.data(), inputs.size()}, output})) return {};
  return counted(std::move(result));
}

}  // namespace fumo
