#include "engine/plan/values.hpp"

#include <algorithm>
#include <map>

namespace fumo {
namespace {

class IntegerReader {
 public:
  IntegerReader(const FlushGraph& graph, const std::vector<bool>& varying, Tape& tape)
      : integers_(graph.integers), varying_(varying), tape_(tape) {}

  Int offset() { return next(1, 0); }
  Ints extents(std::size_t rank) { return several(rank, 1, kShortExtent); }
  Ints strides(std::size_t rank) { return several(rank, -1, kShortExtent); }

 private:
  /// A value in `low..high` is compiled in.
  Int next(std::int64_t low, std::int64_t high) {
    const std::size_t position = position_++;
    const std::int64_t value = integers_[position];
    if (!varying_[position]) return value;
    const Int input = tape_.input(position, value);
    if (low <= value && value <= high && equal(input, value)) return value;
    return input;
  }

  /// Extents and strides that are equal nearly always stay so, and as one symbol they need far less tape.
  Ints several(std::size_t count, std::int64_t low, std::int64_t high) {
    Ints values;
    while (values.size() < count) {
      const Int value = next(low, high);
      const Int& first = value.varies() ? symbols_.try_emplace(value.hint(), value).first->second : value;
      equal(first, value);
      values.push_back(first);
    }
    return values;
  }

  const std::vector<std::int64_t>& integers_;
  const std::vector<bool>& varying_;
  Tape& tape_;
  std::size_t position_ = 0;
  std::map<std::int64_t, Int> symbols_;
};

Affine dense_position(const Int& offset, const Ints& shape) {
  Affine position{offset, row_major_strides(shape)};
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (equal(shape[axis], 1)) position.strides[axis] = 0;
  }
  return position;
}

Operand read_operand(const FlushEdge& edge, const Value& reader, IntegerReader& integers) {
  Operand operand;
  operand.shape = has_own_shapes(reader.node.kind) ? integers.extents(edge.rank) : reader.shape;
  if (edge.form == EdgeForm::Uniform) return operand;
  const Int offset = integers.offset();
  operand.dense = edge.form == EdgeForm::Dense;
  operand.position =
      operand.dense ? dense_position(offset, operand.shape) : Affine{offset, integers.strides(edge.rank)};
  return operand;
}

bool streams_rows(const Value& value) {
  constexpr std::int64_t kManyPoints = 1 << 18;
  const std::int64_t points = product(value.operands[0].shape).hint();
  return !value.node.across && points >= kManyPoints && points > kShortExtent * value.size.hint() &&
         points <= 2 * value.footprint;
}

/// Sets the reduction's order. While that has chunks, moves the reduction into a stage of its own and makes it
/// reduce the stage's results instead.
void split_reduction(Value& value, Target target, int& slots, std::vector<Value>& values) {
  for (;;) {
    value.length = product(value.operands[0].shape) / value.size;
    if (value.length.varies() && value.length.hint() <= kShortExtent && equal(value.length, value.length.hint())) {
      value.length = value.length.hint();
    }
    value.order = reduction_order(target, value.size, value.length, value.node.across);
    if (!value.chunked()) return;

    Value stage = value;
    stage.slot = slots++;
    stage.node.output = false;
    const Int chunks = divide_up(value.length, value.order.chunk);
    std::erase_if(stage.shape, [](const Int& extent) { return equal(extent, 1); });
    const auto axis = value.order.across ? 0 : std::ssize(stage.shape);
    stage.shape.insert(stage.shape.begin() + axis, chunks);
    stage.size = value.size * chunks;

    value.streams = false;
    value.node.across = value.order.across;
    value.node.option = static_cast<std::int64_t>(axis_bit(static_cast<int>(axis)));
    value.operands[0] = {static_cast<int>(values.size()), stage.shape, dense_position(0, stage.shape), true};
    values.push_back(std::move(stage));
  }
}

}  // namespace

bool Operand::uniform() const {
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (!position.ignores(axis)) return false;
  }
  return true;
}

std::vector<Value> trace_values(const FlushGraph& graph, const std::vector<bool>& varying, Target target, Tape& tape) {
  IntegerReader integers(graph, varying, tape);
  std::vector<Value> values;
  std::vector<int> value_of_node;
  int slots = static_cast<int>(graph.nodes.size());
  for (const FlushNode& node : graph.nodes) {
    Value value;
    value.node = node;
    value.slot = static_cast<int>(value_of_node.size());
    value.shape = node.kind == NodeKind::Stored ? Ints{integers.offset()} : integers.extents(node.rank);
    value.size = product(value.shape);
    if (value.is(NodeKind::Update)) value.corner = integers.offset();
    for (int i = 0; i < node.arity; ++i) {
      value.operands.push_back(read_operand(node.edges[i], value, integers));
      if (node.edges[i].source >= 0) value.operands.back().source = value_of_node[node.edges[i].source];
    }
    for (const Operand& operand : value.operands) {
      if (operand.source >= 0) value.footprint = std::max(value.footprint, values[operand.source].footprint);
    }
    if (value.is(NodeKind::Reduce)) {
      value.streams = target == Target::Cuda && streams_rows(value);
      split_reduction(value, target, slots, values);
    }
    const bool reads_through = value.is(NodeKind::Map) || value.is(NodeKind::Constant) || value.is(NodeKind::Iota);
    if (!reads_through) value.footprint = value.size.hint();
    value_of_node.push_back(static_cast<int>(values.size()));
    values.push_back(std::move(value));
  }
  return values;
}

}  // namespace fumo
