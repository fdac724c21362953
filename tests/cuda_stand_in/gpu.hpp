// The stand-in's memory and its one queue of work. Any thread may use them.
//
// Work runs as late as CUDA allows, at the next wait, so that a missing wait gives a wrong answer. Device memory
// starts poisoned, lies between guard pages, and can be touched only by work that names an address in it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

namespace stand_in {

inline constexpr std::size_t kCapacity = std::size_t{4} << 30;
/// A NaN in each float type.
inline constexpr std::uint64_t kPoison = ~std::uint64_t{0};

/// Aborts with `fault`, as something that a GPU would not survive.
void require(bool holds, const char* fault);

/// Null when memory has run out.
void* allocate(std::size_t bytes);
void release(void* address);
/// Whether all of the range is in one allocation.
bool is_allocated(const void* address, std::size_t bytes);

/// Those of `addresses` that are not in device memory are ignored.
void enqueue(std::vector<const void*> addresses, std::function<void()> work);
/// Counts the work queued so far.
std::uint64_t queue_position();
bool has_reached(std::uint64_t position);
void run_until(std::uint64_t position);
inline void finish() { run_until(queue_position()); }

/// Whether the calling thread has a current context, in the process that made it.
bool has_context();

}  // namespace stand_in
