#include <format>

#include "engine/plan/graph_fields.hpp"
#include "kernel_cache/manifest.hpp"

namespace fumo {
namespace {

class GraphWriter {
 public:
  explicit GraphWriter(const RecordedGraph& recorded) : recorded_(recorded) {}

  std::string write() && {
    text_ = "\ngraph";
    if (recorded_.target) text_ += *recorded_.target == Target::Cpu ? " for cpu" : " for cuda";
    const std::vector<NodeFields> fields = fields_of(recorded_.graph);
    for (std::size_t id = 0; id < fields.size(); ++id) {
      text_ += std::format("\n  %{}", id);
      write_node(recorded_.graph.nodes[id], fields[id]);
    }
    return text_ + "\nend\n";
  }

 private:
  void word(std::string_view text) { text_.append(" ").append(text); }

  [[nodiscard]] std::string integer(std::int64_t at) const {
    const std::int64_t value = recorded_.graph.integers[at];
    if (recorded_.steps[at] != 0) return std::format("{}{:+}", value, recorded_.steps[at]);
    return std::format("{}{}", value, recorded_.varying[at] ? "?" : "");
  }

  [[nodiscard]] std::string list(Span span) const {
    std::string text = "[";
    for (auto at = span.begin; at < span.end; ++at) text += (at == span.begin ? "" : " ") + integer(at);
    return text + ']';
  }

  void write_node(const FlushNode& node, const NodeFields& fields) {
    word(kNodeKindNames[static_cast<std::size_t>(node.kind)]);
    if (node.kind == NodeKind::Map || node.kind == NodeKind::Reduce) word(info(node.op).name);
    if (node.kind == NodeKind::Call) word(name_of(node.routine));
    word(info(node.dtype).name);
    word(list(fields.shape));
    write_option(node, fields);
    if (node.across) word("across");
    if (node.addresses) word("addresses");
    if (node.output) word("output");
    for (int i = 0; i < node.arity; ++i) write_edge(node, node.edges[i], fields.edges[i]);
  }

  void write_option(const FlushNode& node, const NodeFields& fields) {
    if (node.kind == NodeKind::Update) {
      word("corner " + integer(fields.corner.begin));
    } else if (node.kind == NodeKind::Reduce) {
      for (int axis = 0; axis < node.rank; ++axis) {
        if (has_axis(node.option, axis)) word(std::format("axis {}", axis));
      }
    } else if (node.kind == NodeKind::Call && node.routine == Routine::Scan) {
      word(info(static_cast<Op>(node.option)).name);
    } else if (node.option != 0) {
      word(std::format("option {}", node.option));
    }
  }

  void write_edge(const FlushNode& node, const FlushEdge& edge, const EdgeFields& fields) {
    word(edge.source < 0 ? "(none" : std::format("(%{}", edge.source));
    if (has_own_shapes(node.kind)) word(list(fields.shape));
    if (edge.form != EdgeForm::Uniform) word("at " + integer(fields.offset.begin));
    if (edge.form == EdgeForm::Strided) word("by " + list(fields.strides));
    text_ += ')';
  }

  const RecordedGraph& recorded_;
  std::string text_;
};

}  // namespace

std::string to_text(const RecordedGraph& recorded) { return GraphWriter(recorded).write(); }

}  // namespace fumo
