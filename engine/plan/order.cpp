#include "engine/plan/order.hpp"

namespace fumo {
namespace {

// The most points that one lane adds in a row where there is a choice. Rounding error grows with it.
constexpr int kLaneLength = 256;

BasicOrder<Int> host_order(const Int& outputs, const Int& length, bool across) {
  // With enough neighbouring outputs, they fill the vectors instead.
  if (across && outputs >= kHostLanes) return {1, 1, length > 2 * kLaneLength ? kLaneLength : 0, true};
  return {kHostLanes, 1, length > kHostMaxRow ? kHostLanes * kLaneLength : 0, false};
}

// About as many threads as fill a large card, and a quarter of that, under which it is clearly idle.
constexpr int kFullCard = 1 << 17;
constexpr int kIdleCard = kFullCard / 4;
constexpr int kRun = 4;
constexpr int kRowLanes = 256;
constexpr int kColumnLanes = 128;

BasicOrder<Int> device_column_order(const Int& outputs, const Int& length) {
  const Int wanted = min(power_of_two_above(divide_up(kFullCard, outputs)), power_of_two_above(length) / 4);
  const Int lanes = min(wanted, kColumnLanes);
  const Int chunk = lanes * (outputs * lanes < kIdleCard ? 32 : kLaneLength);
  return {lanes, 1, length > chunk * 2 ? chunk : Int(0), true};
}

BasicOrder<Int> device_row_order(const Int& outputs, const Int& length) {
  constexpr int kHeldRow = kRowLanes * kRun * kDeviceMaxHeld;
  if (length > (outputs < 128 ? kHeldRow : 4 * kHeldRow)) {
    const Int chunk = clamp(power_of_two_above(outputs * length / 2048), 2048, kHeldRow * 2);
    return {kRowLanes, kRun, chunk, false};
  }
  // As few lanes as can hold the row in registers, unless more are needed to fill the card.
  const Int runs = power_of_two_above(divide_up(length, kRun));
  const Int lanes = max(max(runs / kDeviceMaxHeld, 8), min(runs, power_of_two_above(divide_up(kIdleCard, outputs))));
  return {min(lanes, kRowLanes), kRun, 0, false};
}

}  // namespace

BasicOrder<Int> reduction_order(Target target, const Int& outputs, const Int& length, bool across) {
  if (length <= kSequentialPoints) return {1, target == Target::Cuda && !across ? kRun : 1, 0, across};
  if (target == Target::Cpu) return host_order(outputs, length, across);
  return across && outputs >= 8 ? device_column_order(outputs, length) : device_row_order(outputs, length);
}

}  // namespace fumo
