#include "kernel_cache/host_view.hpp"

#include <algorithm>

#include "engine/immediate.hpp"
#include "engine/plan/graph_fields.hpp"

namespace fumo {
namespace {

/// Copies a graph's nodes in the order in which `walk_recipes` would find them if it stopped at those `done`.
class GraphCopier {
 public:
  GraphCopier(const PlannedFlush& flush, const std::vector<bool>& done)
      : flush_(flush), done_(done), fields_(fields_of(flush.graph)), places_(done.size(), -1) {}

  void add_with_sources(int root) {
    for (std::vector<int> stack{root}; !stack.empty();) {
      const int id = stack.back();
      const FlushNode& node = flush_.graph.nodes[id];
      const auto edges = std::span(node.edges).first(done_[id] ? 0 : node.arity);
      const auto next = std::ranges::find_if(
          edges, [&](const FlushEdge& edge) { return edge.source >= 0 && places_[edge.source] < 0; });
      if (next != edges.end()) {
        stack.push_back(next->source);
        continue;
      }
      if (places_[id] < 0) add(id);
      stack.pop_back();
    }
  }

  FlushGraph copy;

 private:
  void add(int id) {
    places_[id] = static_cast<int>(copy.nodes.size());
    FlushNode node = flush_.graph.nodes[id];
    if (done_[id]) {
      copy.nodes.push_back({.dtype = node.dtype, .rank = 1});
      copy.integers.push_back(flush_.nodes[id]->size);
      return;
    }
    for (FlushEdge& edge : node.edges) edge.source = edge.source < 0 ? -1 : places_[edge.source];
    copy.nodes.push_back(node);
    const auto integers = flush_.graph.integers.begin();
    copy.integers.insert(copy.integers.end(), integers + fields_[id].all.begin, integers + fields_[id].all.end);
  }

  const PlannedFlush& flush_;
  const std::vector<bool>& done_;
  std::vector<NodeFields> fields_;
  std::vector<int> places_;
};

}  // namespace

bool HostView::is_done(const Node& node) const {
  return !node.stored() && node.kind != NodeKind::Constant && done_.contains(&node);
}

void HostView::note(const Node& recipe) {
  const bool writes = recipe.kind == NodeKind::Put || recipe.kind == NodeKind::Update;
  bool done = writes || recipe.size <= kHostImmediateLimit;
  for (int i = 0; i < recipe.arity; ++i) {
    const Edge& edge = recipe.edges[i];
    const Node* source = edge.source;
    const bool untouched = (recipe.kind == NodeKind::Take && i == 1) || (recipe.kind == NodeKind::Update && i == 0);
    done = done && (untouched || element_count(edge.layout().shape) <= kHostImmediateLimit) &&
           (source == nullptr || source->stored() || source->kind == NodeKind::Constant || is_done(*source));
  }
  if (done) {
    done_.insert(&recipe);
  } else {
    done_.erase(&recipe);
  }
}

std::optional<FlushGraph> HostView::of(const PlannedFlush& flush) const {
  std::vector<bool> done;
  for (const Node* node : flush.nodes) {
    done.push_back(is_done(*node));
    // A scatter makes its own positions, as a recipe.
    const Node* positions = node->kind == NodeKind::Put ? node->edges[1].source : nullptr;
    if (positions != nullptr && positions->kind == NodeKind::Iota && !done.back()) done[positions->position] = false;
  }
  if (std::ranges::count(done, true) == 0) return std::nullopt;
  GraphCopier copier(flush, done);
  for (const Node* root : flush.roots) {
    if (!done[root->position]) copier.add_with_sources(root->position);
  }
  return std::move(copier.copy);
}

}  // namespace fumo
