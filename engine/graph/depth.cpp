#include "engine/graph/depth.hpp"

namespace fumo {
namespace {

// A GPU takes about as long over so many small dependent launches as it takes to record their operations.
constexpr int kStagesPerCut = 6;
// A larger reduction keeps a GPU busy for far longer than that.
constexpr std::int64_t kStagePoints = 1 << 22;

/// A total ends a kernel in any case, so a cut there costs little.
bool ends_stage(const Node& node) {
  return node.kind == NodeKind::Reduce && node.size == 1 && node.edges[0].source->size <= kStagePoints &&
         kernel_place() == Place::Device;
}

void measure(Node& node, int cut_depth) {
  const Node* deepest = nullptr;
  std::uint32_t mix = static_cast<std::uint32_t>(node.op) * 16 + static_cast<std::uint32_t>(node.kind);
  for (const Edge& edge : node.operands()) {
    const Node* source = edge.source;
    const bool follows = source != nullptr && (deepest == nullptr || source->depth > deepest->depth);
    if (follows) deepest = source;
    mix = mix * 31 + (source == nullptr || source->depth == 0 ? 0 : static_cast<std::uint32_t>(source->op) + 1);
  }
  if (deepest == nullptr) return;
  // Each step shifts two bits out, so a signature forgets all but the last sixteen operations.
  node.signature = (deepest->signature << 2) + mix * 0x9e3779b1U;
  node.depth = static_cast<std::uint16_t>(deepest->depth + 1);
  node.stages = static_cast<std::uint8_t>((deepest->depth == 0 ? 0 : deepest->stages) + (ends_stage(node) ? 1 : 0));
  // The start of a chain may be a prologue that never comes again.
  node.landmark = node.depth <= cut_depth / 4 ? node.signature : std::min(deepest->landmark, node.signature);
}

bool ends_last_stage(const Node& node) { return node.stages >= kStagesPerCut && ends_stage(node); }

bool is_at_cut(const Node& node, int cut_depth) {
  if (ends_last_stage(node)) return true;
  return node.depth >= cut_depth && (node.signature == node.landmark || node.depth >= 2 * cut_depth);
}

[[gnu::noinline]] bool is_still_deep(Node& node, int cut_depth) {
  // Flushes may have stored part of the chain since it was recorded.
  std::vector<Node*> recipe;
  walk_recipes(std::array{&node}, recipe);
  for (Node* step : recipe) measure(*step, cut_depth);
  return node.depth >= cut_depth * 3 / 4 || ends_last_stage(node);
}

}  // namespace

[[gnu::flatten]] bool is_too_deep(Node& node) {
  static const auto cut_depth = static_cast<int>(settings().fusion_depth);
  measure(node, cut_depth);
  return is_at_cut(node, cut_depth) && is_still_deep(node, cut_depth);
}

}  // namespace fumo
