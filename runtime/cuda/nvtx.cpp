// Shows the engine's activities, with their Ruby lines, on Nsight's timeline.
#include <nvtx3/nvToolsExt.h>

#include "engine/observer.hpp"
#include "engine/sites.hpp"
#include "runtime/runtime.hpp"

namespace fumo {
namespace {

class NvtxRanges final : public Observer {
 public:
  void planned(const PlannedFlush& flush) override { may_compile_ = flush.newly_planned; }

  void begin(const Activity& activity) override {
    pushed_.push_back(activity.kind != Activity::Kind::Compile || may_compile_);
    if (!pushed_.back()) return;
    const auto sites = activity.sites();
    const std::string label = activity.name() + (sites.empty() ? "" : ' ' + std::string(sites.back()));
    nvtxRangePushA(label.c_str());
  }

  void end() noexcept override {
    if (pushed_.back()) nvtxRangePop();
    pushed_.pop_back();
  }

 private:
  SiteTracking tracking_;
  bool may_compile_ = false;
  std::vector<bool> pushed_;
};

}  // namespace

void start_nvtx_ranges() { add_observer(*new NvtxRanges); }

}  // namespace fumo
