// Inclusive scans along the middle axis of [outer, length, inner], in an order that the shape alone decides.
//
// Lines are cut into chunks. A first launch leaves each chunk's total in [outer, chunks, inner]; those are scanned
// the same way; and a second launch scans each chunk on from the total before it.
//
// Defined before this text: Part (unsigned, float or Half), kParts (2 for a complex number), kMultiply.

using Index = long long;
using Word = decltype(Part{} + 0U);

constexpr int kWarp = 32;
constexpr unsigned kAllLanes = 0xFFFFFFFF;
// Loads that a lane has in flight.
constexpr int kDepth = 4;

struct alignas(kParts * sizeof(Part)) Value {
  Part parts[kParts];
};

__device__ inline Value combine(const Value& a, const Value& b) {
  constexpr int kLast = kParts - 1;
  Value result;
  if (!kMultiply) {
    for (int i = 0; i < kParts; ++i) result.parts[i] = Part(Word(a.parts[i]) + Word(b.parts[i]));
  } else if (kParts == 1) {
    result.parts[0] = Part(Word(a.parts[0]) * Word(b.parts[0]));
  } else {
    result.parts[0] = Part(Word(a.parts[0]) * Word(b.parts[0]) - Word(a.parts[kLast]) * Word(b.parts[kLast]));
    result.parts[kLast] = Part(Word(a.parts[0]) * Word(b.parts[kLast]) + Word(a.parts[kLast]) * Word(b.parts[0]));
  }
  return result;
}

__device__ inline Value from_lane(Value value, int lane) {
  for (int i = 0; i < kParts; ++i) value.parts[i] = Part(__shfl_sync(kAllLanes, Word(value.parts[i]), lane));
  return value;
}

struct Lines {
  Index units;  // outer * chunks * inner
  Index length, inner, chunk, chunks;
};

struct Chunk {
  Index start;
  int length;
  bool first;
};

__device__ inline Chunk chunk_of(const Lines& lines, Index unit) {
  const Index piece = unit / lines.inner;
  const Index outer = piece / lines.chunks;
  const Index from = (piece - outer * lines.chunks) * lines.chunk;
  const Index left = lines.length - from;
  return {(outer * lines.length + from) * lines.inner + (unit - piece * lines.inner),
          int(left < lines.chunk ? left : lines.chunk), from == 0};
}

// Both kernels write `totals` if they have no `output`, and otherwise read it.

// A thread for each chunk, for short lines and for lines that lie side by side.
extern "C" __global__ void scan_by_threads(const Value* __restrict__ input, Value* __restrict__ output,
                                           Value* __restrict__ totals, Lines lines) {
  const Index unit = Index(blockIdx.x) * blockDim.x + threadIdx.x;
  if (unit >= lines.units) return;
  const Chunk chunk = chunk_of(lines, unit);
  const bool carried = output != nullptr && !chunk.first;
  const Value carry = carried ? totals[unit - lines.inner] : Value{};

  Value running{};
  for (int base = 0; base < chunk.length; base += kDepth) {
    Value values[kDepth];
#pragma unroll
    for (int i = 0; i < kDepth; ++i) {
      values[i] = base + i < chunk.length ? input[chunk.start + (base + i) * lines.inner] : Value{};
    }
#pragma unroll
    for (int i = 0; i < kDepth; ++i) {
      if (base + i >= chunk.length) break;
      running = base + i == 0 ? values[i] : combine(running, values[i]);
      if (output == nullptr) continue;
      output[chunk.start + (base + i) * lines.inner] = carried ? combine(carry, running) : running;
    }
  }
  if (output == nullptr) totals[unit] = running;
}

__device__ inline Value scan_across_warp(Value value, int lane) {
#pragma unroll
  for (int distance = 1; distance < kWarp; distance *= 2) {
    const Value lower = from_lane(value, (lane - distance) & (kWarp - 1));
    if (lane >= distance) value = combine(lower, value);
  }
  return value;
}

// A warp for each chunk. Lanes past the end spoil only the total of a line's last chunk, which nothing uses.
extern "C" __global__ void scan_by_warps(const Value* __restrict__ input, Value* __restrict__ output,
                                         Value* __restrict__ totals, Lines lines) {
  const Index unit = (Index(blockIdx.x) * blockDim.x + threadIdx.x) / kWarp;
  if (unit >= lines.units) return;
  const int lane = threadIdx.x % kWarp;
  const Chunk chunk = chunk_of(lines, unit);
  const bool carried = output != nullptr && !chunk.first;
  const Value carry = carried ? totals[unit - lines.inner] : Value{};

  Value running{};
  for (int base = 0; base < chunk.length; base += kDepth * kWarp) {
    Value values[kDepth];
#pragma unroll
    for (int i = 0; i < kDepth; ++i) {
      const int place = base + i * kWarp + lane;
      values[i] = place < chunk.length ? input[chunk.start + place * lines.inner] : Value{};
    }
#pragma unroll
    for (int i = 0; i < kDepth; ++i) {
      const int first = base + i * kWarp;
      if (first >= chunk.length) break;
      Value value = scan_across_warp(values[i], lane);
      if (first > 0) value = combine(running, value);
      running = from_lane(value, kWarp - 1);
      if (output == nullptr || first + lane >= chunk.length) continue;
      output[chunk.start + (first + lane) * lines.inner] = carried ? combine(carry, value) : value;
    }
  }
  if (output == nullptr && lane == 0) totals[unit] = running;
}
