#include "engine/profiler.hpp"

#include "engine/log.hpp"

namespace fumo {
namespace {

// About the depth of a device's own queue, so the oldest launch is nearly always done.
constexpr std::size_t kMaxQueuedTimings = 2048;

std::int64_t kernels_readied() { return counters.compiles + counters.disk_hits; }

}  // namespace

Profiler::Profiler(bool keeps_events) : keeps_events_(keeps_events) { add_observer(*this); }

Profiler::~Profiler() { remove_observer(*this); }

double Profiler::now() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - started_).count();
}

void Profiler::begin(const Activity& activity) {
  if (queued_.size() > kMaxQueuedTimings) settle_oldest();
  Timing timing{{activity.kind, activity.name(), activity.sites(), 1, activity.bytes()}};
  timing.kernels_before = kernels_readied();
  if (activity.kind == Activity::Kind::Launch) {
    if (!epochs_.contains(current_device)) {
      auto mark = backend().mark();
      if (mark) static_cast<void>(mark->seconds_since(*mark));
      epochs_[current_device] = {std::move(mark), now()};
    }
    timing.before = backend().mark();
  }
  timing.start = now();
  open_.push_back(std::move(timing));
}

void Profiler::end() noexcept {
  Timing timing = std::move(open_.back());
  open_.pop_back();
  try {
    if (timing.before) {
      timing.after = backend().mark();
      return queued_.push_back(std::move(timing));
    }
    timing.row.seconds = now() - timing.start;
    if (timing.row.kind == Activity::Kind::Compile) timing.row.count = kernels_readied() - timing.kernels_before;
    if (timing.row.count > 0) add(std::move(timing.row), -1, timing.start);
  } catch (const std::exception& error) {
    log(LogLevel::Warn, "a launch is missing from the profile: {}", error.what());
  }
}

void Profiler::settle_oldest() {
  Timing timing = std::move(queued_.front());
  queued_.pop_front();
  const Epoch& epoch = epochs_.at(timing.device);
  timing.row.seconds = timing.after->seconds_since(*timing.before);
  const double start = keeps_events_ ? epoch.time + timing.before->seconds_since(*epoch.mark) : 0;
  add(std::move(timing.row), timing.device, start);
}

void Profiler::add(Profile::Row row, int device, double start) {
  const auto [entry, added] = rows_.try_emplace({row.name, row.sites}, profile_.rows.size());
  if (keeps_events_) profile_.events.push_back({entry->second, device, start, row.seconds});
  if (added) return profile_.rows.push_back(std::move(row));
  Profile::Row& total = profile_.rows[entry->second];
  total.count += row.count;
  total.bytes += row.bytes;
  total.seconds += row.seconds;
}

Profile Profiler::finish() {
  while (!queued_.empty()) settle_oldest();
  profile_.seconds = now();
  rows_.clear();
  return std::exchange(profile_, {});
}

}  // namespace fumo
