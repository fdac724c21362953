// Lets recorders and profilers watch the engine. With none, each hook costs one branch. Hold the lock.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace fumo {

struct FlushGraph;
struct Node;
struct Step;
struct Tensor;

/// A flush that has its plan and has launched nothing yet. `nodes` are in the graph's order.
struct PlannedFlush {
  const FlushGraph& graph;
  std::span<Node* const> nodes;
  std::span<Node* const> roots;
  std::uint32_t structure;  ///< The same for flushes that differ only in their integers.
  bool newly_planned;
};

/// Something that takes time. Only a launch has more than a kind.
struct Activity {
  enum class Kind : std::uint8_t { Launch, Compile, Wait };
  Kind kind;
  const Step* step = nullptr;
  std::span<const std::string_view> node_sites{};  ///< For each node of the flush.
  std::span<const std::int64_t> arguments{};
  std::span<const Tensor> tensors{};

  [[nodiscard]] std::string name() const;
  /// Of the operations in a launch, in their order; otherwise of the running call. See sites.hpp.
  [[nodiscard]] std::vector<std::string_view> sites() const;
  [[nodiscard]] std::int64_t bytes() const;
};

class Observer {
 public:
  virtual ~Observer() = default;
  /// The recipe has its edges, but not yet its operation or options.
  virtual void recorded(const Node& /*recipe*/) {}
  virtual void planned(const PlannedFlush& /*flush*/) {}
  /// Activities nest.
  virtual void begin(const Activity& /*activity*/) {}
  virtual void end() noexcept {}
};

void add_observer(Observer& observer);
void remove_observer(Observer& observer);
extern std::span<Observer* const> observers;

/// Shows the observers an activity that lasts as long as this does.
class Observed {
 public:
  explicit Observed(const Activity& activity) {
    if (!observers.empty()) [[unlikely]]
      begin(activity);
  }
  ~Observed() {
    while (begun_ > 0) observers[--begun_]->end();
  }
  Observed(const Observed&) = delete;
  Observed& operator=(const Observed&) = delete;

 private:
  void begin(const Activity& activity);

  std::size_t begun_ = 0;
};

/// Counts a wait for the device, warns of it if the settings say so, and shows it to the observers.
class Wait {
 public:
  Wait();

 private:
  Observed observed_{{Activity::Kind::Wait}};
};

}  // namespace fumo
