// Letting work that the engine did not plan, such as a user's kernel, use arrays on the current device.
#pragma once

#include <functional>
#include <span>

#include "engine/array.hpp"
#include "engine/devices.hpp"

namespace fumo {

enum class Borrowing : std::uint8_t {
  Read,
  Write,
  Overwrite,  ///< Every element is written before it is read.
};

struct Loan {
  Array array;
  Borrowing access;
};

/// The strides of what a borrower gets: the array's own, or those of a row-major copy where strides cannot describe
/// it or foreign code holds its address.
Dims lent_strides(const Array& array);

/// Computes the arrays, and calls `queue` with the device address of each one's first element (null if it is empty).
/// That returns a fence if it queued its work outside the engine's queue. Writes behave as `assign` does: copies and
/// operations that were recorded earlier keep the old values. If `queue` throws, no value has changed.
void lend(std::span<const Loan> loans, const std::function<Fence(std::span<char* const>)>& queue);

/// Computes the pending arrays that no operation has read, without waiting: the results of what has been
/// recorded, but not the temporaries on the way. It lets a program time its work as if nothing were lazy.
void evaluate_results();

}  // namespace fumo
