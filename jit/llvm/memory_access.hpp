// Vector loads and stores in LLVM IR, each in the cheapest form that its stride allows.
#pragma once

#include "jit/llvm/ir_writer.hpp"

namespace fumo::jit {

/// Lane `i` is at element `start + i * step + extra[i]` from `base`, and is touched only where `mask` is on.
struct IrAddress {
  IrValue base;
  IrValue start;
  IrValue step;
  IrValue extra;  ///< A vector, or nothing.
  IrValue mask;   ///< A vector, a scalar, or nothing.
  /// Whole cache lines are written past the caches if their address has none of these bits. Nothing, for never.
  IrValue bits_against_streaming{};
};

/// `like` has the type wanted; it is a scalar only if every part of the address is.
IrValue load_lanes(IrWriter& writer, const IrValue& like, const IrAddress& address);
void store_lanes(IrWriter& writer, const IrValue& value, const IrAddress& address);
/// Stores two vectors interleaved, at an address whose step is 2.
void store_pairs(IrWriter& writer, const IrValue& first, const IrValue& second, IrAddress address);

/// 0, `step`, 2 * `step` and so on.
IrValue lane_steps(IrWriter& writer, const IrValue& step, int lanes);

}  // namespace fumo::jit
