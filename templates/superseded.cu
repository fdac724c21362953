// Marks each position that a later one equals. A hash table holds, for each position, the greatest rank seen so far.
// Whichever rank loses a comparison is marked, so the result does not depend on the threads' order.

using Index = long long;
using Bits = unsigned long long;

// MurmurHash3's finaliser, which keeps 0.
__device__ inline Bits mixed(Bits bits) {
  bits = (bits ^ bits >> 33) * 0xFF51AFD7ED558CCDULL;
  bits = (bits ^ bits >> 33) * 0xC4CEB9FE1A85EC53ULL;
  return bits ^ bits >> 33;
}

// `table` and `marks` start at zero, and ranks count from 1. At least half of the table stays empty.
extern "C" __global__ void mark_superseded(const Bits* __restrict__ positions, Index size, unsigned* table,
                                           int table_bits, unsigned char* __restrict__ marks) {
  // The last go first, so that most of the others lose with no atomic.
  const Index left = size - (Index(blockIdx.x) * blockDim.x + threadIdx.x);
  if (left <= 0) return;
  const unsigned rank = unsigned(left);
  const Bits position = positions[rank - 1];
  // Neighbours stay neighbours at the first try. An odd step then reaches every slot.
  for (Bits slot = position + mixed(position >> table_bits);; slot += mixed(position) | 1) {
    unsigned* const entry = table + (slot & ((Bits{1} << table_bits) - 1));
    unsigned rival = *static_cast<volatile unsigned*>(entry);
    if (rival == 0) rival = atomicCAS(entry, 0U, rank);
    if (rival == 0) return;
    if (positions[rival - 1] != position) continue;
    if (rival < rank) rival = atomicMax(entry, rank);
    marks[(rival < rank ? rival : rank) - 1] = 1;
    return;
  }
}
