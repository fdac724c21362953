// Random arrays. Each call takes a stretch of one counter, so its values do not depend on when they are computed.
#pragma once

#include <cstdint>

#include "engine/array.hpp"

namespace fumo {

/// Starts the sequence again. A process starts with seed 0, as in Numo.
void seed_random(std::uint64_t seed);

/// From `low` up to but not including `high`, in their dtype; the parts of a complex number each by themselves.
/// Throws an argument error for an empty range of integers.
Array random_uniform(const Dims& shape, const Number& low, const Number& high);
/// In `mean`'s float or complex dtype. Each part of a complex number has the whole `deviation`.
Array random_normal(const Dims& shape, const Number& mean, double deviation);

}  // namespace fumo
