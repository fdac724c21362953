// A manifest: the flush graphs that a program needs, as text. docs/deployment.md describes the format.
//
// It holds names and numbers only, and nothing of a plan, so it serves any target and any later planner.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "engine/backend.hpp"
#include "engine/plan/flush_graph.hpp"

namespace fumo {

struct RecordedGraph {
  FlushGraph graph;
  /// For each integer: whether it had been seen to change, and by how much it was growing in each turn of a loop.
  std::vector<bool> varying;
  std::vector<std::int64_t> steps;
  /// Set where the other back end flushes something else at this point of the program.
  std::optional<Target> target;
  std::string origin;  ///< "file:line", once read.
};

/// The first line.
inline constexpr std::string_view kManifestHeader = "fumo manifest 1\n";

/// What follows the header, once for each graph.
std::string to_text(const RecordedGraph& recorded);

/// Every graph that it gives is safe to plan. Anything amiss throws an argument error with `name` and the line.
std::vector<RecordedGraph> parse_manifest(std::string_view text, const std::string& name);

}  // namespace fumo
