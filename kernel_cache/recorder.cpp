#include "kernel_cache/recorder.hpp"

#include <xxhash.h>

#include <algorithm>
#include <bit>
#include <map>
#include <set>

#include "engine/log.hpp"
#include "engine/plan/graph_fields.hpp"
#include "kernel_cache/graph_check.hpp"
#include "kernel_cache/host_view.hpp"
#include "kernel_cache/manifest_file.hpp"

namespace fumo {
namespace {

// For one structure. Shapes that change at random would otherwise add graphs without end.
constexpr int kMaxSamples = 64;
constexpr std::size_t kMaxTrends = 4;
constexpr std::size_t kMaxHistories = 1 << 14;

/// How the integers of one structure have changed.
struct History {
  /// Tells whether that showed something new: an integer that varies, or one that grows steadily.
  bool add(const std::vector<std::int64_t>& integers) {
    const bool first = latest.empty();
    if (first) {
      latest = integers;
      varying.resize(integers.size());
      changes.resize(integers.size());
    }
    steps.assign(integers.size(), 0);
    if (integers == latest) return first;
    bool is_news = false;
    bool steady = false;
    for (std::size_t i = 0; i < integers.size(); ++i) {
      const std::int64_t change = integers[i] - latest[i];
      if (std::exchange(changes[i], change) == change) steps[i] = change;
      steady = steady || steps[i] != 0;
      is_news = is_news || (change != 0 && !varying[i]);
      if (change != 0) varying[i] = true;
    }
    latest = integers;
    if (steady && trends.size() < kMaxTrends && trends.insert(steps).second) return true;
    steps.assign(integers.size(), 0);
    return is_news;
  }

  std::vector<std::int64_t> latest, changes, steps;
  std::vector<bool> varying;
  std::set<std::vector<std::int64_t>> trends;
  std::set<std::optional<Target>> targets;
  std::set<std::string> magnitudes;
  int samples = 0;
};

std::uint64_t structure_of(std::vector<FlushNode> nodes) {
  for (FlushNode& node : nodes) node.output = false;
  return XXH3_64bits(nodes.data(), nodes.size() * sizeof(FlushNode));
}

/// Graphs that differ in this may get different kernels when met first, although one general plan serves both here.
std::string magnitudes_of(const FlushGraph& graph) {
  std::string widths;
  for (const NodeFields& fields : fields_of(graph)) {
    for (const std::int64_t extent : dims_in(graph, fields.shape)) {
      widths += static_cast<char>(std::bit_width(static_cast<std::uint64_t>(extent - 1)));
    }
  }
  return widths;
}

class Recorder final : public Observer {
 public:
  explicit Recorder(const std::string& path) : file_(path) {}

  void recorded(const Node& recipe) override {
    if (kernel_place() == Place::Device) host_view_.note(recipe);
  }

  void planned(const PlannedFlush& flush) override {
    const std::optional<FlushGraph> on_host = host_view_.of(flush);
    add(flush.graph, flush.structure, flush.newly_planned, on_host ? std::optional(Target::Cuda) : std::nullopt);
    if (on_host && !on_host->nodes.empty()) {
      add(*on_host, structure_of(on_host->nodes), flush.newly_planned, Target::Cpu);
    }
  }

 private:
  void add(const FlushGraph& graph, std::uint64_t structure, bool newly_planned, std::optional<Target> target) {
    if (histories_.size() > kMaxHistories) histories_.clear();
    History& history = histories_[structure];
    const bool new_target = history.targets.insert(target).second;
    const bool new_size = history.samples < kMaxSamples && graph.integers != history.latest &&
                          history.magnitudes.insert(magnitudes_of(graph)).second;
    const bool is_news = history.add(graph.integers) || new_target;
    if (!is_news && (!(newly_planned || new_size) || ++history.samples > kMaxSamples)) return;
    // One graph that a reader refuses would cost the whole manifest.
    if (const auto fault = find_fault(graph)) {
      log(LogLevel::Warn, "a flush is left out of the manifest: {}", fault->reason);
      return;
    }
    file_.add({graph, history.varying, history.steps, target, {}});
  }

  ManifestFile file_;
  HostView host_view_;
  std::map<std::uint64_t, History> histories_;
};

}  // namespace

void start_recording(const std::string& path) {
  // Never destroyed, like the rest of the engine.
  static Recorder* recorder = nullptr;
  if (recorder != nullptr) return;
  recorder = new Recorder(path);
  add_observer(*recorder);
}

}  // namespace fumo
