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
constexpr int kChunkLanes = 256;
constexpr int kMostRowLanes = 1024;
// Up to this many points take about as long as a launch, so a second stage would cost more than it gains.
constexpr int kOneLaunchPoints = 1 << 22;
// The outputs that one block can take. If it takes all, an operand that they share is read once.
constexpr int kBlockOutputs = 1024;

BasicOrder<Int> device_column_order(const Int& outputs, const Int& length) {
  if (outputs * length <= kOneLaunchPoints) {
    const Int wanted = min(power_of_two_above(divide_up(2 * kFullCard, outputs)), power_of_two_above(length) / 4);
    const Int lanes = min(wanted, kChunkLanes);
    return {lanes, 1, length > lanes * 64 ? lanes * 32 : Int(0), true};
  }
  // Short chunks make many blocks, so that the last of them do not leave the card idle for long.
  const Int lanes = clamp(power_of_two_above(divide_up(kBlockOutputs, outputs)), 4, 32);
  const Int chunk = lanes * clamp(power_of_two_above(outputs * length / kOneLaunchPoints), 32, kLaneLength);
  return {lanes, 1, length > chunk * 2 ? chunk : Int(0), true};
}

BasicOrder<Int> device_row_order(const Int& outputs, const Int& length) {
  constexpr int kHeldChunk = kChunkLanes * kDeviceMaxHeld;
  // A block that reads a long row a second time finds it in the cache.
  if (length > (outputs < 128 ? kHeldChunk : 2 * kMostRowLanes * kDeviceMaxHeld)) {
    const Int chunk = clamp(power_of_two_above(outputs * length / 2048), 2048, kHeldChunk * 2);
    return {kChunkLanes, kDeviceWidth, chunk, false};
  }
  // As few lanes as can hold the row in registers, unless more are needed to fill the card.
  const Int points = power_of_two_above(length);
  const Int to_fill = min(min(points / kDeviceWidth, kChunkLanes), power_of_two_above(divide_up(kIdleCard, outputs)));
  // A long row has work enough for a block, whose threads are many if each holds only a few points.
  const Int to_spread = points > 512 ? min(points / 8, kChunkLanes) : Int(0);
  const Int lanes = clamp(max(points / kDeviceMaxHeld, max(to_fill, to_spread)), 8, kMostRowLanes);
  // Rows that do not start at whole vectors are better moved an element at a time.
  const bool ragged = outputs > 1 && length > 8 * kDeviceMaxHeld && length % kDeviceWidth > 0;
  return {lanes, ragged ? 1 : kDeviceWidth, 0, false};
}

}  // namespace

BasicOrder<Int> reduction_order(Target target, const Int& outputs, const Int& length, bool across) {
  if (length <= kSequentialPoints) return {1, target == Target::Cuda && !across ? kDeviceWidth : 1, 0, across};
  if (target == Target::Cpu) return host_order(outputs, length, across);
  return across && outputs >= 8 ? device_column_order(outputs, length) : device_row_order(outputs, length);
}

}  // namespace fumo
