#include "engine/flush.hpp"

#include <algorithm>
#include <optional>

#include "engine/collection.hpp"
#include "engine/graph/residency.hpp"
#include "engine/immediate.hpp"
#include "engine/kernel_facts.hpp"
#include "engine/log.hpp"
#include "engine/observer.hpp"
#include "engine/plan/plan_cache.hpp"
#include "engine/sites.hpp"

namespace fumo {
namespace {

constexpr std::int64_t kWaitingPoints = 4096;

bool was_computed(const Node& node) { return node.origin.entry != 0; }

/// Whether a recipe of the latest walk that no flush has computed yet reads `node`.
bool has_new_reader(const Node& node) {
  for (const Edge* edge = node.readers; edge != nullptr; edge = edge->next) {
    if (edge->reader().walk == node.walk && !was_computed(edge->reader())) return true;
  }
  return false;
}

/// One flush at a time runs, under the lock, so they share one set of vectors and allocate nothing.
class Flush {
 public:
  /// `target` is for a root that writes in place.
  void run(std::span<Node* const> roots, Node* target) {
    describe_flush(roots, nodes_, graph_);
    note_reused_values();
    const std::int64_t plans = counters.plans;
    const auto [ready, entry] = find_plan(graph_, integers_);
    ++counters.flushes;
    log(LogLevel::Debug, "flush {}: {} nodes, {} launches", counters.flushes, nodes_.size(), ready->plan->steps.size());
    if (!observers.empty()) show({graph_, nodes_, roots, entry, counters.plans != plans});
    prepare(*ready);
    try {
      find_inputs(ready->plan->slots, target);
      note_origins(*ready->plan, entry);
      const bool waits = target != nullptr && may_wait(*ready->plan, *target);
      if (target != nullptr) launches_.back().in_place = !waits;
      launch(*ready);
      if (!waits) backend().submit();
    } catch (...) {
      abandon(roots, entry);
      throw;
    }
  }

  /// Of the latest flush. The results are kept only if it was small.
  std::vector<NodeRef> results;
  std::int64_t largest = 0;

 private:
  /// A short write costs less as one of the next flush's launches. Foreign code would not know to wait for it.
  [[nodiscard]] bool may_wait(const Plan& plan, const Node& target) const {
    const Kernel& kernel = *plan.steps.back().kernel;
    return plan.steps.size() == 1 && kernel.tails.empty() && !target.device_only &&
           kernel.outer_points(launches_.back().arguments) <= kWaitingPoints;
  }

  void show(const PlannedFlush& flush) {
    sites_.clear();
    for (const Node* node : nodes_) sites_.push_back(site_of(*node));
    for (Observer* observer : observers) observer->planned(flush);
  }

  void note_reused_values() {
    for (Node* node : nodes_) {
      if (!was_computed(*node) || !(node->stored() || graph_.nodes[node->position].output)) continue;
      note_needed_later(node->origin);
      if (node->stored()) node->origin = {};
    }
  }

  void prepare(const ReadyPlan& ready) {
    const auto& steps = ready.plan->steps;
    words_.clear();
    for (const Step& step : steps) {
      for (const ArgumentSource& source : step.arguments) words_.push_back(word_for(source));
    }
    launches_.clear();
    const std::int64_t* first = words_.data();
    for (std::size_t i = 0; i < steps.size(); first += steps[i++].arguments.size()) {
      if (steps[i].kernel) launches_.push_back({ready.executables[i].get(), {first, steps[i].arguments.size()}});
    }
    const Observed observed({Activity::Kind::Compile});
    backend().prepare(launches_);
  }

  [[nodiscard]] std::int64_t word_for(const ArgumentSource& source) const {
    using Kind = ArgumentSource::Kind;
    if (source.kind == Kind::Integer || source.kind == Kind::Address) return source.integer.get(integers_);
    const Number& number = nodes_[source.slot]->constant;
    const bool imaginary = source.kind == Kind::ImaginaryPart;
    if (number.dtype == DType::SComplex) return number.as<std::array<std::uint32_t, 2>>()[imaginary ? 1 : 0];
    return number.as<std::array<std::int64_t, 2>>()[imaginary ? 1 : 0];
  }

  void find_inputs(int slots, Node* target) {
    addresses_.resize(slots);
    buffers_.resize(slots);
    for (Node* node : nodes_) {
      if (node->stored()) addresses_[node->position] = kernel_data(*node);
    }
    if (target != nullptr) addresses_[nodes_.size() - 1] = kernel_data(*target);
  }

  void launch(const ReadyPlan& ready) {
    auto next = launches_.begin();
    std::int64_t* word = words_.data();
    for (const Step& step : ready.plan->steps) {
      for (const Allocation& allocation : step.allocations) allocate(allocation);
      for (const ArgumentSource& source : step.arguments) {
        if (source.kind == ArgumentSource::Kind::Address)
          *word = reinterpret_cast<std::intptr_t>(addresses_[source.slot]);
        ++word;
      }
      if (step.kernel) {
        log_launch(*step.kernel, next->arguments);
        const Observed observed({Activity::Kind::Launch, &step, sites_, next->arguments});
        backend().launch(*next++);
      } else {
        call(step);
      }
      ++counters.launches;
      for (const int slot : step.releases) buffers_[slot] = Buffer();
      commit(step.results_done);
    }
  }

  static void log_launch(const Kernel& kernel, Arguments arguments) {
    if (!logs(LogLevel::Debug)) return;
    const auto count = [&](Op op) { return std::ranges::count(kernel.code, op, &Instr::op); };
    log(LogLevel::Debug, "  {} {}: {} instructions, {} loads, {} stores", kernel_name(kernel),
        extents_text(kernel, arguments), kernel.code.size(), count(Op::Load), count(Op::Store));
  }

  void allocate(const Allocation& allocation) {
    const std::int64_t bytes = allocation.bytes.get(integers_);
    Buffer& buffer = buffers_[allocation.slot];
    buffer = allocation.takes_over ? std::move(buffers_[allocation.base]) : Buffer(kernel_place(), bytes);
    addresses_[allocation.slot] = buffer.data();
    if (allocation.takes_over) return;
    counters.bytes_stored += bytes;
    if (allocation.base >= 0) copy_kernel_data(buffer.data(), addresses_[allocation.base], bytes);
  }

  void call(const Step& step) {
    std::array<Tensor, 4> tensors{};
    for (std::size_t i = 0; i < step.tensors.size(); ++i) {
      tensors[i] = step.tensors[i].at(addresses_[step.tensors[i].slot], integers_);
    }
    const std::size_t inputs = step.tensors.size() - 1;
    if (logs(LogLevel::Debug)) log(LogLevel::Debug, "  {} {}", name_of(step.routine), to_string(tensors[inputs].shape));
    const Observed observed({Activity::Kind::Launch, &step, sites_, {}, {tensors.data(), inputs + 1}});
    backend().call({step.routine, step.option, {tensors.data(), inputs}, tensors[inputs]});
  }

  void note_origins(const Plan& plan, std::uint32_t entry) {
    largest = 0;
    for (Node* node : nodes_) {
      largest = std::max(largest, node->size);
      const bool free_to_repeat = node->kind == NodeKind::Constant || node->kind == NodeKind::Iota || node->addresses;
      if (!node->stored() && !free_to_repeat) node->origin = {entry, static_cast<std::uint32_t>(node->position)};
    }
    // Storing one result lets go of its sources, which may be the last references to others.
    results.clear();
    for (const int slot : plan.results) results.emplace_back(nodes_[slot]);
    committed_ = 0;
  }

  /// A result is stored as soon as it is complete, so that the next launch can reuse the memory that only its recipe
  /// held. From then on `nodes_` may list freed nodes.
  void commit(std::size_t done) {
    for (; committed_ < done; ++committed_) {
      NodeRef& node = results[committed_];
      if (!graph_.nodes[node->position].output) node->origin = {};
      become_stored(*node, kernel_place(), std::move(buffers_[node->position]));
      if (largest > immediate_limit()) node = {};
    }
  }

  /// What was not computed must not look as if an earlier flush had needed it, or a retry would store it all.
  void abandon(std::span<Node* const> roots, std::uint32_t entry) {
    buffers_.clear();
    results.clear();
    walk_recipes(roots, nodes_);
    for (Node* node : nodes_) {
      if (node->origin.entry == entry) node->origin = {};
    }
  }

  std::size_t committed_ = 0;
  std::vector<Node*> nodes_;
  std::vector<std::string_view> sites_;
  FlushGraph graph_;
  std::vector<std::int64_t> integers_;
  std::vector<std::int64_t> words_;
  std::vector<Launch> launches_;
  std::vector<char*> addresses_;
  std::vector<Buffer> buffers_;
};

enum class Reader : std::uint8_t { Kernel, Host };

void run_flush(std::span<Node* const> roots, Node* target, Reader reader) {
  static Flush& shared = *new Flush;
  const OnDevice home(roots.front()->home);
  retrying_when_full([&] { shared.run(roots, target); });
  // Small work that ends on the host belongs there: with its results at hand, the next turn needs no launch.
  const bool mirrors = reader == Reader::Host && shared.largest <= immediate_limit();
  for (; !shared.results.empty(); shared.results.pop_back()) {
    if (mirrors) host_data(*shared.results.back());
  }
}

}  // namespace

void describe_flush(std::span<Node* const> roots, std::vector<Node*>& nodes, FlushGraph& graph) {
  walk_recipes(roots, nodes);
  describe(nodes, graph);
  for (const Node* root : roots) graph.nodes[root->position].output = !root->stored();
  // A recipe that a second flush needs is stored. What only that recipe needs is not.
  for (const Node* node : nodes) {
    if (was_computed(*node) && !node->stored() && has_new_reader(*node)) graph.nodes[node->position].output = true;
  }
}

void flush(std::span<Node* const> roots) { run_flush(roots, nullptr, Reader::Kernel); }

void flush_in_place(Node& put, Node& target) {
  run_flush(std::array{&put}, &target, Reader::Kernel);
  wrote_in_kernel(target);
}

void flush_for_host(Node& root) {
  if (root.stored()) return;
  // With no device, this is where a program waits.
  std::optional<Observed> wait;
  if (!observers.empty() && kernel_place() == Place::Host) wait.emplace(Activity{Activity::Kind::Wait});
  run_flush(std::array{&root}, nullptr, Reader::Host);
}

}  // namespace fumo
