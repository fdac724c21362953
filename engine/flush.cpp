#include "engine/flush.hpp"

#include <algorithm>

#include "engine/collection.hpp"
#include "engine/graph/residency.hpp"
#include "engine/immediate.hpp"
#include "engine/log.hpp"
#include "engine/plan/plan_cache.hpp"

namespace fumo {
namespace {

/// One flush at a time runs, under the lock, so they share one set of vectors and allocate nothing.
class Flush {
 public:
  /// `target` is for a root that writes in place.
  void run(std::span<Node* const> roots, Node* target) {
    walk_recipes(roots, nodes_);
    describe(nodes_, graph_);
    for (const Node* root : roots) graph_.nodes[root->position].output = !root->stored();
    keep_reused_values();
    const auto [ready, entry] = find_plan(graph_, integers_);
    ++counters.flushes;
    log(LogLevel::Debug, "flush {}: {} nodes, {} launches", counters.flushes, nodes_.size(), ready->plan->steps.size());
    prepare(*ready);
    try {
      find_inputs(ready->plan->slots, target);
      launch(*ready);
    } catch (...) {
      buffers_.clear();
      throw;
    }
    commit(*ready->plan, entry);
  }

  /// Of the latest flush.
  std::vector<NodeRef> results;
  std::int64_t largest = 0;

 private:
  /// A recipe that a second flush needs is stored. What only that recipe needs is not.
  void keep_reused_values() {
    for (Node* node : nodes_) {
      if (node->origin.entry == 0) {
        for (const Edge* edge : node->operands()) {
          const Node* source = edge->source;
          if (source == nullptr || source->origin.entry == 0) continue;
          note_needed_later(source->origin);
          graph_.nodes[source->position].output = true;
        }
      } else if (node->stored() || graph_.nodes[node->position].output) {
        note_needed_later(node->origin);
        if (node->stored()) node->origin = {};
      }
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
        backend().launch(*next++);
      } else {
        call(step);
      }
      ++counters.launches;
      for (const int slot : step.releases) buffers_[slot] = Buffer();
    }
  }

  static void log_launch(const Kernel& kernel, Arguments arguments) {
    if (!logs(LogLevel::Debug)) return;
    std::string extents;
    for (int axis = 0; axis < kernel.rank(); ++axis) {
      const char* separator = axis == kernel.outer_rank ? " over " : "x";
      extents += fmt::format("{}{}", axis == 0 ? "" : separator, kernel.extents[axis].get(arguments));
    }
    const auto count = [&](Op op) { return std::ranges::count(kernel.code, op, &Instr::op); };
    log(LogLevel::Debug, "  {} {}: {} instructions, {} loads, {} stores", kernel.shape_name(), extents,
        kernel.code.size(), count(Op::Load), count(Op::Store));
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
      const TensorSource& source = step.tensors[i];
      tensors[i].data = addresses_[source.slot] + source.offset.get(integers_) * size_of(source.dtype);
      tensors[i].dtype = source.dtype;
      for (const Resolved& extent : source.shape) tensors[i].shape.push_back(extent.get(integers_));
      for (const Resolved& stride : source.strides) tensors[i].strides.push_back(stride.get(integers_));
    }
    const std::size_t inputs = step.tensors.size() - 1;
    if (logs(LogLevel::Debug)) log(LogLevel::Debug, "  library call to {}", to_string(tensors[inputs].shape));
    backend().call({step.routine, step.option, {tensors.data(), inputs}, tensors[inputs]});
  }

  void commit(const Plan& plan, std::uint32_t entry) {
    largest = 0;
    for (Node* node : nodes_) {
      largest = std::max(largest, node->size);
      const bool free_to_repeat = node->kind == NodeKind::Constant || node->kind == NodeKind::Iota || node->addresses;
      if (!node->stored() && !free_to_repeat) node->origin = {entry, static_cast<std::uint32_t>(node->position)};
    }
    // Storing one result lets go of its sources, which may be the last references to others.
    results.clear();
    for (const int slot : plan.results) results.emplace_back(nodes_[slot]);
    for (const NodeRef& node : results) {
      if (!graph_.nodes[node->position].output) node->origin = {};
      become_stored(*node, kernel_place(), std::move(buffers_[node->position]));
    }
  }

  std::vector<Node*> nodes_;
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
  retrying_when_full([&] { shared.run(roots, target); });
  // Small work that ends on the host belongs there: with its results at hand, the next turn needs no launch.
  const bool mirrors = reader == Reader::Host && shared.largest <= immediate_limit();
  for (; !shared.results.empty(); shared.results.pop_back()) {
    if (mirrors) host_data(*shared.results.back());
  }
}

}  // namespace

void flush(std::span<Node* const> roots) { run_flush(roots, nullptr, Reader::Kernel); }

void flush_in_place(Node& put, Node& target) {
  run_flush(std::array{&put}, &target, Reader::Kernel);
  wrote_in_kernel(target);
}

void flush_for_host(Node& root) {
  if (!root.stored()) run_flush(std::array{&root}, nullptr, Reader::Host);
}

}  // namespace fumo
