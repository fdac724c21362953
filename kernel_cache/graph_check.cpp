#include "kernel_cache/graph_check.hpp"

#include <algorithm>

#include "engine/plan/graph_fields.hpp"
#include "engine/result_type.hpp"

namespace fumo {
namespace {

class GraphChecker {
 public:
  explicit GraphChecker(const FlushGraph& graph) : graph_(graph), fields_(fields_of(graph)), read_(fields_.size()) {}

  void check_all() {
    for (id_ = 0; id_ < fields_.size(); ++id_) check_node();
    for (id_ = 0; id_ < fields_.size(); ++id_) {
      require(read_[id_] || node().output || node().kind == NodeKind::Stored, "nothing needs this node");
    }
  }

 private:
  void require(bool holds, const char* reason) const {
    if (!holds) throw GraphFault{id_, reason};  // NOLINT(hicpp-exception-baseclass): it never leaves this file
  }

  [[nodiscard]] const FlushNode& node() const { return graph_.nodes[id_]; }
  [[nodiscard]] const FlushNode& source(int edge) const { return graph_.nodes[node().edges[edge].source]; }
  [[nodiscard]] Dims shape_of(std::size_t id) const { return dims_in(graph_, fields_[id].shape); }
  [[nodiscard]] Layout edge(int index) const { return edge_layout(graph_, node(), fields_[id_], index); }

  void check_shape(Span span) const {
    std::int64_t count = 1;
    for (const std::int64_t extent : dims_in(graph_, span)) {
      require(extent >= 1 && extent <= kMaxElements / count, "an extent is out of range");
      count *= extent;
    }
  }

  void check_edge(int index) {
    const FlushEdge& described = node().edges[index];
    require((described.source < 0) == (node().kind == NodeKind::Iota), "only an iota's operand has no node");
    check_shape(fields_[id_].edges[index].shape);
    const Layout layout = edge(index);
    const auto is_within = [](std::int64_t value, std::int64_t limit) { return -limit <= value && value <= limit; };
    require(is_within(layout.offset, kMaxElements), "an offset is out of range");
    for (int axis = 0; axis < layout.shape.size(); ++axis) {
      require(is_within(layout.strides[axis], kMaxElements / layout.shape[axis]), "a stride is out of range");
    }
    const bool scalar = node().kind == NodeKind::Map && source(index).kind == NodeKind::Constant;
    require(scalar == (described.form == EdgeForm::Uniform), "all operands but a map's constants have an offset");
    if (described.source < 0) return;
    read_[described.source] = true;
    const Span span = layout.span();
    require(span.begin >= 0 && span.end <= element_count(shape_of(described.source)), "an operand is out of bounds");
    require(source(index).kind != NodeKind::Put || source(index).arity == 3, "a write in place has no readers");
  }

  void check_operands(int least, int most) {
    require(node().arity >= least && node().arity <= most, "the number of operands is wrong");
    for (int i = 0; i < node().arity; ++i) check_edge(i);
  }

  void check_node() {
    check_shape(fields_[id_].shape);
    switch (node().kind) {
      case NodeKind::Stored: require(node().rank == 1, "a stored node has one extent"); return check_operands(0, 0);
      case NodeKind::Constant: return check_operands(0, 0);
      case NodeKind::Iota: require(node().dtype == DType::Int64, "an iota is an Int64"); return check_operands(1, 1);
      case NodeKind::Map: return check_map();
      case NodeKind::Reduce: return check_reduction();
      case NodeKind::Take: return check_take();
      case NodeKind::Update: return check_update();
      case NodeKind::Put: return check_put();
      case NodeKind::Call: return check_call();
    }
  }

  void check_types(bool suit) const { require(suit, "the dtypes do not suit the operation"); }
  void check_shapes(bool suit) const { require(suit, "the shapes do not suit the operation"); }

  void check_map() {
    const Op op = node().op;
    const bool casts = op == Op::Cast || op == Op::BitCast;
    require(casts || (info(op).yields != Yields::Given && op != Op::Reduce), "this operation makes no map");
    check_operands(info(op).arity, info(op).arity);
    const DType first = source(0).dtype;
    const DType last = source(node().arity - 1).dtype;
    const DType own = node().dtype;
    if (op == Op::BitCast) check_types(size_of(first) == size_of(own) && !is_complex(first) && !is_complex(own));
    if (casts) return;
    check_types(own == result_type(op, first, last));
    if (op == Op::PowInt || op == Op::Ldexp) return check_types(last == DType::Int32);
    check_types(first == (op == Op::Select ? DType::Bit : last) && (node().arity < 3 || source(1).dtype == last));
  }

  void check_reduction() {
    check_operands(1, 1);
    const Op op = node().op;
    require(op == Op::Add || op == Op::Mul || op == Op::Min || op == Op::Max, "this operation makes no reduction");
    check_types(source(0).dtype == node().dtype && !is_half(node().dtype));
    Dims kept = edge(0).shape;
    for (int axis = 0; axis < kept.size(); ++axis) {
      if (has_axis(node().option, axis)) kept[axis] = 1;
    }
    check_shapes(kept == shape_of(id_) && !(kept == edge(0).shape));
  }

  /// Whether the operand is all of its source, in order.
  [[nodiscard]] bool is_whole_source(int index) const {
    const FlushEdge& described = node().edges[index];
    return described.form == EdgeForm::Dense &&
           element_count(edge(index).shape) == element_count(shape_of(described.source));
  }

  void check_take() {
    check_operands(2, 2);
    check_types(source(0).dtype == DType::Int64 && source(1).dtype == node().dtype);
    check_shapes(edge(0).shape == shape_of(id_) && is_whole_source(1));
  }

  void check_update() {
    check_operands(2, 2);
    check_types(source(0).dtype == node().dtype && source(1).dtype == node().dtype);
    const Dims shape = shape_of(id_);
    const Dims box = edge(1).shape;
    std::int64_t corner = graph_.integers[fields_[id_].corner.begin];
    check_shapes(edge(0).shape == shape && box.size() == shape.size() && corner >= 0 && corner < element_count(shape));
    for (int axis = shape.size() - 1; axis >= 0; corner /= shape[axis--]) {
      check_shapes(corner % shape[axis] + box[axis] <= shape[axis]);
    }
  }

  void check_put() {
    check_operands(2, 3);
    check_types(source(0).dtype == node().dtype && source(1).dtype == DType::Int64);
    check_shapes(edge(0).shape == edge(1).shape);
    if (node().arity == 2) return;
    check_types(source(2).dtype == node().dtype);
    check_shapes(edge(2).shape == shape_of(id_) && is_whole_source(2));
  }

  /// Warming calls no library, so a routine's shapes do not matter.
  void check_call() { check_operands(1, 3); }

  const FlushGraph& graph_;
  std::vector<NodeFields> fields_;
  std::vector<bool> read_;
  std::size_t id_ = 0;
};

}  // namespace

std::optional<GraphFault> find_fault(const FlushGraph& graph) {
  try {
    GraphChecker(graph).check_all();
  } catch (const GraphFault& fault) {
    return fault;
  }
  return std::nullopt;
}

}  // namespace fumo
