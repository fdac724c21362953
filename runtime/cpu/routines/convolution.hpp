// The convolution routines on the host. Use them under the engine's lock.
#pragma once

#include "engine/backend.hpp"

namespace fumo::cpu {

void convolve(const Call& call);

}  // namespace fumo::cpu
