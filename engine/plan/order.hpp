// The order of each reduction. It follows from the target and the operand's layout alone, never from what the
// reduction is fused with, so that every tier and every cut gives the same bits.
#pragma once

#include "engine/backend.hpp"
#include "engine/plan/traced.hpp"

namespace fumo {

/// Up to this many points are combined one after another on every target.
inline constexpr int kSequentialPoints = 32;

/// `across` says that the operand's fastest axis is kept.
BasicOrder<Int> reduction_order(Target target, const Int& outputs, const Int& length, bool across);

}  // namespace fumo
