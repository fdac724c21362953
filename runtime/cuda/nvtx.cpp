// Shows the engine's activities, with their Ruby lines, on Nsight's timeline.
#include <nvtx3/nvToolsExt.h>

#include "engine/observer.hpp"
#include "engine/sites.hpp"
#include "runtime/runtime.hpp"

namespace fumo {
namespace {

class NvtxRanges final : public Observer {
 public:
  void begin(const Activity& activity) override {
    const auto sites = activity.sites();
    const std::string label = activity.name() + (sites.empty() ? "" : ' ' + std::string(sites.back()));
    nvtxRangePushA(label.c_str());
  }
  void end() noexcept override { nvtxRangePop(); }

 private:
  SiteTracking tracking_;
};

}  // namespace

void start_nvtx_ranges() { add_observer(*new NvtxRanges); }

}  // namespace fumo
