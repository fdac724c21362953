// Histograms of integers along the last axis. The result's length depends on the data, so these wait for it.
#pragma once

#include <cstdint>

#include "engine/array.hpp"

namespace fumo {

/// How often each value from 0 to the largest occurs, as UInt32. `values` is not empty.
Array count_bins(const Array& values, std::int64_t min_length);
/// The sum of the float `weights` for each value. The leading axes broadcast.
Array weigh_bins(const Array& values, const Array& weights, std::int64_t min_length);

}  // namespace fumo
