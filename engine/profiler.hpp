// Times launches, compiles and waits, by kernel and by line. Hold the lock.
#pragma once

#include <chrono>
#include <deque>
#include <map>

#include "engine/backend.hpp"
#include "engine/observer.hpp"
#include "engine/sites.hpp"

namespace fumo {

struct Profile {
  struct Row {
    Activity::Kind kind;
    std::string name;
    std::vector<std::string_view> sites;
    std::int64_t count = 0;
    std::int64_t bytes = 0;
    double seconds = 0;
  };
  struct Event {
    std::size_t row;
    int device;  ///< Negative for the host.
    double start, seconds;
  };
  std::vector<Row> rows;
  std::vector<Event> events;
  double seconds = 0;
};

/// A device times its own launches, so profiling adds no wait.
class Profiler final : public Observer {
 public:
  explicit Profiler(bool keeps_events);
  ~Profiler() override;
  Profiler(const Profiler&) = delete;
  Profiler& operator=(const Profiler&) = delete;

  /// Waits for the launches that are still queued.
  Profile finish();

  void begin(const Activity& activity) override;
  void end() noexcept override;

 private:
  struct Timing {
    Profile::Row row;
    double start = 0;
    std::int64_t kernels_before = 0;
    DeviceId device = current_device;
    std::unique_ptr<Mark> before{}, after{};
  };
  /// Ties a device's clock to the host's.
  struct Epoch {
    std::unique_ptr<Mark> mark;
    double time = 0;
  };

  [[nodiscard]] double now() const;
  void add(Profile::Row row, int device, double start);
  void settle_oldest();

  bool keeps_events_;
  std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
  SiteTracking tracking_;
  Profile profile_;
  std::map<std::pair<std::string, std::vector<std::string_view>>, std::size_t> rows_;
  std::vector<Timing> open_;
  std::deque<Timing> queued_;
  std::map<DeviceId, Epoch> epochs_;
};

}  // namespace fumo
