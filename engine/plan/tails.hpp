// A kernel that one block can run needs no launch of its own on a GPU: the last block of the kernel before it runs it.
#pragma once

#include "engine/plan/group.hpp"
#include "engine/plan/plan.hpp"

namespace fumo {

/// Makes `next` a tail of `step` if that saves time. Each group is the first of its step's.
bool attach_tail(Step& step, const Group& group, const Step& next, const Group& next_group);

}  // namespace fumo
