// A GPU run leaves small work pending that a CPU run does at once. This works out what the CPU would flush, so that
// one recording serves both. It is an estimate, since the binding too takes other paths for data that is at hand.
#pragma once

#include <optional>
#include <unordered_set>

#include "engine/observer.hpp"
#include "engine/plan/flush_graph.hpp"

namespace fumo {

class HostView {
 public:
  void note(const Node& recipe);

  /// The flush's graph, with what the CPU would have computed already as stored nodes. Nothing if that changes none.
  /// It has no nodes if the CPU would not flush at all.
  [[nodiscard]] std::optional<FlushGraph> of(const PlannedFlush& flush) const;

 private:
  [[nodiscard]] bool is_done(const Node& node) const;

  /// Nodes are pooled, so a new recipe replaces a dead one's entry.
  std::unordered_set<const Node*> done_;
};

}  // namespace fumo
