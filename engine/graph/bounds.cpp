#include "engine/graph/bounds.hpp"

#include <algorithm>

namespace fumo {
namespace {

// Wide enough that no step below overflows.
__extension__ using Wide = __int128;

struct Interval {
  Wide low, high;
};
constexpr Interval kAnything{-(Wide{1} << 64), Wide{1} << 64};

bool is_whole_number(DType dtype) { return is_integer(dtype) || dtype == DType::Bit; }

Interval hull(std::initializer_list<Wide> values) { return {std::min(values), std::max(values)}; }

Interval map_interval(Op op, Interval a, Interval b, Interval c) {
  switch (op) {
    case Op::Copy:
    case Op::Cast: return a;
    case Op::Add: return {a.low + b.low, a.high + b.high};
    case Op::Sub: return {a.low - b.high, a.high - b.low};
    case Op::Neg: return {-a.high, -a.low};
    case Op::Mul: return hull({a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high});
    case Op::Abs: return {std::max({a.low, -a.high, Wide{0}}), std::max(-a.low, a.high)};
    case Op::Min: return {std::min(a.low, b.low), std::min(a.high, b.high)};
    case Op::Max: return {std::max(a.low, b.low), std::max(a.high, b.high)};
    case Op::Clip:
    case Op::Select: return hull({b.low, b.high, c.low, c.high});
    case Op::Div:
    case Op::FloorDiv: return a.low >= 0 && b.low > 0 ? Interval{a.low / b.high, a.high / b.low} : kAnything;
    case Op::Rem: return b.low > 0 ? Interval{a.low >= 0 ? 0 : 1 - b.high, b.high - 1} : kAnything;
    case Op::FloorMod: return b.low > 0 ? Interval{0, b.high - 1} : kAnything;
    case Op::Shr: return a.low >= 0 ? Interval{0, a.high} : kAnything;
    case Op::And: return b.low >= 0 ? Interval{0, b.high} : kAnything;
    default: return kAnything;
  }
}

Interval interval_of(const Node& node) {
  std::array<Interval, 3> in{kAnything, kAnything, kAnything};
  for (int i = 0; i < node.arity; ++i) {
    const Node* source = node.edges[i].source;
    if (source == nullptr) continue;
    if (!is_whole_number(source->dtype)) return kAnything;
    const Bounds bounds = bounds_of(*source);
    if (source->dtype == DType::UInt64 && bounds.high == kUnbounded.high) return kAnything;
    in[i] = {bounds.low, bounds.high};
  }
  switch (node.kind) {
    case NodeKind::Iota: {
      const Layout layout = node.edges[0].layout();
      Interval reach{layout.offset, layout.offset};
      for (int axis = 0; axis < layout.shape.size(); ++axis) {
        (layout.strides[axis] < 0 ? reach.low : reach.high) += Wide{layout.shape[axis] - 1} * layout.strides[axis];
      }
      return reach;
    }
    case NodeKind::Map: return map_interval(node.op, in[0], in[1], in[2]);
    case NodeKind::Reduce: {
      const Wide count = element_count(node.edges[0].layout().shape) / node.size;
      if (node.op == Op::Add) return {in[0].low * count, in[0].high * count};
      return node.op == Op::Mul ? kAnything : in[0];
    }
    case NodeKind::Take: return in[1];
    case NodeKind::Update: return hull({in[0].low, in[0].high, in[1].low, in[1].high});
    default: return kAnything;
  }
}

}  // namespace

Bounds bounds_of(DType dtype) {
  if (dtype == DType::Bit) return {0, 1};
  const Bounds range{identity_of(Op::Max, dtype).to_int(), identity_of(Op::Min, dtype).to_int()};
  return dtype == DType::UInt64 ? Bounds{0, kUnbounded.high} : range;
}

Bounds bounds_of(const Node& node) {
  if (node.kind == NodeKind::Constant) {
    const std::int64_t value = node.constant.to_int();
    return node.dtype == DType::UInt64 && value < 0 ? Bounds{kUnbounded.high, kUnbounded.high} : Bounds{value, value};
  }
  const Bounds range = bounds_of(node.dtype);
  return {std::max(range.low, node.bounds.low), std::min(range.high, node.bounds.high)};
}

void infer_bounds(Node& node) {
  const Interval interval = interval_of(node);
  const Bounds range = bounds_of(node.dtype);
  // Past the dtype's range values wrap, and could be anything.
  if (interval.low < range.low || interval.high > range.high) return;
  node.bounds = {static_cast<std::int64_t>(interval.low), static_cast<std::int64_t>(interval.high)};
}

}  // namespace fumo
