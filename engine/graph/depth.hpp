// Keeps recipes from growing without end.
#pragma once

#include "engine/graph/node.hpp"

namespace fumo {

/// Notes the depth of a new recipe, and tells whether to compute it now.
///
/// A loop must be cut at the same place in its body each time, or every cut would need new kernels. So each node
/// has a signature of the operations just before it, a chain remembers the least signature that it has passed as
/// its landmark, and a deep chain is cut where the landmark comes round again. On a GPU a chain of several totals is
/// cut too, so that the GPU works while the rest is recorded.
bool is_too_deep(Node& node);

}  // namespace fumo
