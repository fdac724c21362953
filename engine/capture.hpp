// Keeps copies of flush graphs, so that they can be explained later. Hold the lock.
#pragma once

#include <thread>

#include "engine/observer.hpp"
#include "engine/plan/flush_graph.hpp"
#include "engine/sites.hpp"

namespace fumo {

struct CapturedFlush {
  FlushGraph graph;
  std::vector<std::string_view> sites;  ///< For each node.
  std::int64_t runs = 0;                ///< 0 for one that is pending.
  std::uint32_t structure = 0;
};

/// Gets the first flush of each structure that this thread runs while it lives.
class Capture final : public Observer {
 public:
  Capture() { add_observer(*this); }
  ~Capture() override { remove_observer(*this); }
  Capture(const Capture&) = delete;
  Capture& operator=(const Capture&) = delete;

  void planned(const PlannedFlush& flush) override;
  /// Adds the flush that evaluating the arrays would take, if they need one. Computes nothing.
  void add_pending(std::span<const Array> arrays);

  std::vector<CapturedFlush> flushes;

 private:
  SiteTracking tracking_;
  std::thread::id thread_ = std::this_thread::get_id();
};

}  // namespace fumo
