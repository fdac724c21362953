#include "engine/capture.hpp"

#include <algorithm>

#include "engine/flush.hpp"
#include "engine/graph/storage.hpp"

namespace fumo {
namespace {

std::vector<std::string_view> sites_of(std::span<Node* const> nodes) {
  std::vector<std::string_view> sites;
  for (const Node* node : nodes) sites.push_back(site_of(*node));
  return sites;
}

}  // namespace

void Capture::planned(const PlannedFlush& flush) {
  if (std::this_thread::get_id() != thread_) return;
  const auto known = std::ranges::find(flushes, flush.structure, &CapturedFlush::structure);
  if (known == flushes.end()) return flushes.push_back({flush.graph, sites_of(flush.nodes), 1, flush.structure});
  ++known->runs;
}

void Capture::add_pending(std::span<const Array> arrays) {
  std::vector<Node*> roots;
  for (const Array& array : arrays) {
    Node* version = storage_of(array.storage).version.get();
    if (version != nullptr && !version->stored() && version->size != 0) roots.push_back(version);
  }
  if (roots.empty()) return;
  std::vector<Node*> nodes;
  CapturedFlush& pending = flushes.emplace_back();
  describe_flush(roots, nodes, pending.graph);
  pending.sites = sites_of(nodes);
}

}  // namespace fumo
