// The positions of the bytes that equal `wanted`. Each warp takes a chunk: it counts its matches, the counts are
// scanned, and then it knows where to write.
//
// Defined before this text: Position, kChunk.

using Index = long long;

constexpr int kWarp = 32;
constexpr unsigned kAllLanes = 0xFFFFFFFF;
// Loads that a lane has in flight.
constexpr int kDepth = 8;
static_assert(kChunk % (kWarp * kDepth) == 0, "chunks must not overlap");

// Writes each chunk's count to `counts` if there is no `output`. Otherwise that holds their running sums.
extern "C" __global__ void find_positions(const unsigned char* __restrict__ bits, Index size, int wanted,
                                          Index* __restrict__ counts, Position* __restrict__ output) {
  const Index chunk = (Index(blockIdx.x) * blockDim.x + threadIdx.x) / kWarp;
  const Index start = chunk * kChunk;
  if (start >= size) return;
  const Index end = start + kChunk < size ? start + kChunk : size;
  const int lane = threadIdx.x % kWarp;

  Index next = output != nullptr && chunk > 0 ? counts[chunk - 1] : 0;
  for (Index base = start; base < end; base += kWarp * kDepth) {
    int found[kDepth];
#pragma unroll
    for (int i = 0; i < kDepth; ++i) {
      const Index position = base + i * kWarp + lane;
      found[i] = position < end ? bits[position] : -1;
    }
#pragma unroll
    for (int i = 0; i < kDepth; ++i) {
      const unsigned matches = __ballot_sync(kAllLanes, found[i] == wanted);
      if (output != nullptr && found[i] == wanted) {
        output[next + __popc(matches & ((1U << lane) - 1))] = Position(base + i * kWarp + lane);
      }
      next += __popc(matches);
    }
  }
  if (output == nullptr && lane == 0) counts[chunk] = next;
}
