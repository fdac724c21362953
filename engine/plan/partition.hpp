// Splits a flush into groups, one launch each.
#pragma once

#include "engine/plan/group.hpp"

namespace fumo {

struct Partition {
  std::vector<Group> groups;      ///< In launch order.
  std::vector<bool> stored;       ///< Per value: whether it needs a buffer.
  std::vector<const char*> cuts;  ///< Per value: why its readers do not compute it, or null if they do.
};

/// Goes from the outputs back to the inputs. A value is computed inside each group that needs it, unless that is
/// impossible or dearer than storing it. Then one group owns it: the earliest that needs it if the loops fit, else
/// a neighbour with the same loops, else a new one. Looks only at structure and extents.
Partition partition(const std::vector<Value>& values, Target target, bool fuse);

}  // namespace fumo
