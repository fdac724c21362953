// The steps around a radix sort of order-preserving unsigned keys, and a whole sort for short rows.
//
// Defined before this text: Bits (unsigned, of the element's size), kSigned, kFloat, Result, and kPlaces, which
// asks for each element's place in its row rather than its value.

using Index = long long;
using Key = decltype(Bits{} + 0U);

constexpr Key kTopBit = Key{1} << (8 * sizeof(Bits) - 1);
constexpr Key kInfinity = Key(sizeof(Bits) == 8 ? 0x7FF0000000000000ULL : 0x7F800000ULL);

__device__ inline Key to_key(Key bits) {
  if (!kFloat) return kSigned ? bits ^ kTopBit : bits;
  const Key magnitude = bits & ~kTopBit;
  if (magnitude > kInfinity) return ~Key{0};
  // A stable sort must leave -0.0 and 0.0 in their order.
  if (kPlaces && magnitude == 0) return kTopBit;
  return bits == magnitude ? bits | kTopBit : ~bits;
}

__device__ inline Key from_key(Key key) {
  if (!kFloat) return kSigned ? key ^ kTopBit : key;
  return (key & kTopBit) != 0 ? key ^ kTopBit : ~key;
}

__device__ inline Index this_thread() { return Index(blockIdx.x) * blockDim.x + threadIdx.x; }

// Each element counts those of its row that go before it.
extern "C" __global__ void sort_by_rank(const Bits* __restrict__ input, Result* __restrict__ output, Index size,
                                        int length) {
  const Index position = this_thread();
  if (position >= size) return;
  const int place = int(position % length);
  const Bits* row = input + (position - place);
  const Key key = to_key(row[place]);
  int rank = 0;
#pragma unroll 4
  for (int other = 0; other < length; ++other) {
    const Key other_key = to_key(row[other]);
    rank += (other < place ? other_key <= key : other_key < key) ? 1 : 0;
  }
  output[position - place + rank] = kPlaces ? Result(place) : Result(from_key(key));
}

// `order` may be null.
extern "C" __global__ void make_keys(const Bits* __restrict__ input, Key* __restrict__ keys,
                                     unsigned* __restrict__ order, Index size) {
  const Index position = this_thread();
  if (position >= size) return;
  keys[position] = to_key(input[position]);
  if (order != nullptr) order[position] = unsigned(position);
}

extern "C" __global__ void make_row_keys(const unsigned* __restrict__ order, unsigned* __restrict__ keys, Index size,
                                         unsigned length) {
  const Index position = this_thread();
  if (position < size) keys[position] = order[position] / length;
}

extern "C" __global__ void finish_from_keys(const Key* __restrict__ keys, Result* __restrict__ output, Index size) {
  const Index position = this_thread();
  if (position < size) output[position] = Result(from_key(keys[position]));
}

extern "C" __global__ void finish_from_order(const Bits* __restrict__ input, const unsigned* __restrict__ order,
                                             Result* __restrict__ output, Index size, unsigned length) {
  const Index position = this_thread();
  if (position >= size) return;
  const unsigned source = order[position];
  output[position] = kPlaces ? Result(source % length) : Result(from_key(to_key(input[source])));
}
