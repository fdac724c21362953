#include "runtime/cpu/cores.hpp"

#include <sched.h>

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <thread>

namespace fumo::cpu {
namespace {

/// No quota reads as "max" or -1.
std::optional<int> quota_of(const std::string& folder) {
  std::int64_t quota = 0;
  std::int64_t period = 0;
  if (!(std::ifstream(folder + "/cpu.max") >> quota >> period)) {
    std::ifstream(folder + "/cpu.cfs_quota_us") >> quota;
    std::ifstream(folder + "/cpu.cfs_period_us") >> period;
  }
  if (quota <= 0 || period <= 0) return std::nullopt;
  return static_cast<int>(std::min<std::int64_t>((quota - 1) / period + 1, CPU_SETSIZE));
}

}  // namespace

std::optional<int> cgroup_cores(const std::string& membership, const std::string& mount) {
  std::optional<int> least;
  std::ifstream file(membership);
  // Each line is "number:controllers:path", and version 2 names no controller.
  for (std::string number, controllers, path;
       std::getline(file, number, ':') && std::getline(file, controllers, ':') && std::getline(file, path);) {
    if (!controllers.empty() && ("," + controllers + ",").find(",cpu,") == std::string::npos) continue;
    const std::string root = controllers.empty() ? mount : mount + "/cpu";
    // In a container the path may not exist, and the mount itself is the group.
    for (auto end = path.size(); end != std::string::npos;
         end = end == 0 ? std::string::npos : path.rfind('/', end - 1)) {
      if (const auto cores = quota_of(root + path.substr(0, end))) least = std::min(*cores, least.value_or(*cores));
    }
  }
  return least;
}

int usable_cores() {
  cpu_set_t allowed;
  const bool knows_affinity = sched_getaffinity(0, sizeof allowed, &allowed) == 0;
  const int cores = knows_affinity ? CPU_COUNT(&allowed) : static_cast<int>(std::thread::hardware_concurrency());
  return std::max(1, std::min(cores, cgroup_cores("/proc/self/cgroup", "/sys/fs/cgroup").value_or(cores)));
}

}  // namespace fumo::cpu
