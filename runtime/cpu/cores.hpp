// How many cores this process may keep busy.
#pragma once

#include <optional>
#include <string>

namespace fumo::cpu {

/// The least of what its CPU affinity and its control groups allow.
int usable_cores();

/// The tightest CPU quota, rounded up to whole cores, of the groups that the file `membership` lists and of their
/// ancestors. Both versions of control groups are read, from under `mount`.
std::optional<int> cgroup_cores(const std::string& membership, const std::string& mount);

}  // namespace fumo::cpu
