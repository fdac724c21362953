// Keeps dead handles from hoarding memory. Ruby has no reference counts, so only its collector can tell that a
// temporary is dead, and it does not know what that temporary pins.
#pragma once

#include "engine/error.hpp"
#include "engine/lock.hpp"
#include "engine/settings.hpp"

namespace fumo {

extern std::int64_t collection_threshold;

/// Runs a minor collection; if that frees too little, a major one; and then computes the recipes that are smaller
/// than what they pin.
void collect_garbage();

/// Runs a minor collection if kernels have written enough since the last to pay for one. The flush that follows then
/// writes to memory that is still in the CPU's caches. Call it inside an `Operation`, before looking at any node.
void collect_for_warm_memory();

/// The same as `collect_garbage`, for the host's share in a GPU run, before `bytes` more are put there.
void collect_before_staging(std::size_t bytes);

/// Runs a major collection and empties the pools. Any node that nothing holds may be freed.
void free_all_possible();

/// Takes the lock for an operation that may allocate, and collects first if the budget has been spent.
class Operation {
 public:
  Operation() {
    if (counters.bytes_in_use > collection_threshold && Lock::outermost()) [[unlikely]]
      collect_garbage();
  }

 private:
  Lock lock_;
};

/// For memory that a driver or library takes: a `Buffer` tries again by itself. `attempt` must change nothing if it
/// throws.
template <class Attempt>
auto retrying_when_full(const Attempt& attempt) {
  try {
    return attempt();
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::Memory) throw;
  }
  free_all_possible();
  return attempt();
}

}  // namespace fumo
