#include "engine/sites.hpp"

#include <unordered_map>
#include <unordered_set>

#include "engine/graph/node.hpp"
#include "engine/observer.hpp"

namespace fumo {
namespace {

std::string (*find_site)() = nullptr;

/// Kept beside the graph, so that nodes stay small. Nodes are pooled, so a new recipe replaces a dead one's entry.
struct SiteTable final : Observer {
  void recorded(const Node& recipe) override { sites[&recipe] = current_site(); }

  std::unordered_map<const Node*, std::string_view> sites;
  int users = 0;
};

SiteTable& site_table() {
  static SiteTable& table = *new SiteTable;
  return table;
}

}  // namespace

void set_site_finder(std::string (*finder)()) { find_site = finder; }

std::string_view current_site() {
  static auto& known = *new std::unordered_set<std::string>;
  return find_site == nullptr ? std::string_view() : *known.insert(find_site()).first;
}

SiteTracking::SiteTracking() {
  if (site_table().users++ == 0) add_observer(site_table());
}

SiteTracking::~SiteTracking() {
  if (--site_table().users > 0) return;
  remove_observer(site_table());
  site_table().sites.clear();
}

std::string_view site_of(const Node& node) {
  if (node.stored() || node.kind == NodeKind::Constant) return {};
  const auto found = site_table().sites.find(&node);
  return found == site_table().sites.end() ? std::string_view() : found->second;
}

}  // namespace fumo
