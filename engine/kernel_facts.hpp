// What a person wants to know of a planned kernel.
#pragma once

#include "engine/kernel.hpp"

namespace fumo {

/// An identifier of its shape, its most telling operations and a digest, such as "row_max_exp_sum_3fa1c2".
std::string kernel_name(const Kernel& kernel);

/// Such as "512x768", or "512 over 768" for a reduction.
std::string extents_text(const Kernel& kernel, Arguments arguments);

/// The least that must cross the memory bus: an element that several points read counts once.
std::int64_t bytes_moved(const Kernel& kernel, Arguments arguments);

}  // namespace fumo
