// Room on the stack for code that needs more than a fiber has. Use it under the engine's lock.
#pragma once

#include <cstddef>

namespace fumo::cpu {

/// The most that a caller may ask for.
inline constexpr std::size_t kMaxStackRoom = 4 << 20;

void run_with_stack_room(std::size_t bytes, void (*work)(const void*), const void* context);

/// Runs `work`, which calls nothing in the front end, on this thread with `bytes` of stack to spare. Unless the
/// thread is known to have them it switches to a spare stack. Passes on what `work` throws.
template <class Work>
void with_stack_room(std::size_t bytes, const Work& work) {
  run_with_stack_room(bytes, [](const void* context) { (*static_cast<const Work*>(context))(); }, &work);
}

}  // namespace fumo::cpu
