#include "engine/graph/depth.hpp"

namespace fumo {
namespace {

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
  // The start of a chain may be a prologue that never comes again.
  node.landmark = node.depth <= cut_depth / 4 ? node.signature : std::min(deepest->landmark, node.signature);
}

bool is_at_cut(const Node& node, int cut_depth) {
  return node.depth >= cut_depth && (node.signature == node.landmark || node.depth >= 2 * cut_depth);
}

[[gnu::noinline]] bool is_still_deep(Node& node, int cut_depth) {
  // Flushes may have stored part of the chain since it was recorded.
  std::vector<Node*> recipe;
  walk_recipes(std::array{&node}, recipe);
  for (Node* step : recipe) measure(*step, cut_depth);
  return node.depth >= cut_depth * 3 / 4;
}

}  // namespace

[[gnu::flatten]] bool is_too_deep(Node& node) {
  static const auto cut_depth = static_cast<int>(settings().fusion_depth);
  measure(node, cut_depth);
  return is_at_cut(node, cut_depth) && is_still_deep(node, cut_depth);
}

}  // namespace fumo
