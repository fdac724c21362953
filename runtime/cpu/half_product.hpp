// Matrix products of halves, which OpenBLAS multiplies as copies in single precision.
#pragma once

#include "engine/backend.hpp"

namespace fumo::cpu {

void multiply_halves(const Call& call);

}  // namespace fumo::cpu
