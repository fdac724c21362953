// Sorts of order-preserving unsigned keys: whole ones for rows that fit a block, and the steps around a radix sort.
//
// Defined before this text: Bits (unsigned, of the element's size), kSigned, kInfinity (its bits, or 0 for an integer),
// Result, kRun (the keys that a thread holds), kMostThreads, and kPlaces, which asks for each element's place in its
// row rather than its value.

using Index = long long;
using Key = decltype(Bits{} + 0U);

constexpr bool kFloat = kInfinity != 0;
constexpr Key kTopBit = Key{1} << (8 * sizeof(Bits) - 1);
constexpr Key kLastKey = Bits(~Key{0});

__device__ inline Key to_key(Key bits) {
  if (!kFloat) return kSigned ? bits ^ kTopBit : bits;
  const Key magnitude = bits & ~kTopBit;
  if (magnitude > kInfinity) return kLastKey;
  // A stable sort must leave -0.0 and 0.0 in their order.
  if (kPlaces && magnitude == 0) return kTopBit;
  return bits == magnitude ? bits | kTopBit : bits ^ kLastKey;
}

__device__ inline Key from_key(Key key) {
  if (!kFloat) return kSigned ? key ^ kTopBit : key;
  return (key & kTopBit) != 0 ? key ^ kTopBit : ~key;
}

__device__ inline Index this_thread() { return Index(blockIdx.x) * blockDim.x + threadIdx.x; }

template <class T>
__device__ inline T least(T a, T b) {
  return b < a ? b : a;
}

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

// A block's rows, one after another in shared memory. A gap after every 32 keys spreads the threads' runs over the
// banks.
struct Rows {
  // A merge reads up to a run past its end.
  static constexpr int kSlots = (kMostThreads * kRun + 32) / 32 * 33;

  __device__ Key& key(unsigned at) { return keys[at + at / 32]; }
  __device__ unsigned short& place(unsigned at) { return places[at + at / 32]; }

  Key keys[kSlots];
  unsigned short places[kPlaces ? kSlots : 1];
};

// A thread's consecutive keys, and where in their row they came from.
struct Run {
  // Swapping only neighbours keeps ties in order.
  __device__ void sort() {
#pragma unroll
    for (int round = 0; round < kRun; ++round) {
#pragma unroll
      for (int i = round % 2; i + 1 < kRun; i += 2) {
        const Key low = keys[i], high = keys[i + 1];
        const unsigned low_place = places[i], high_place = places[i + 1];
        keys[i] = high < low ? high : low;
        keys[i + 1] = high < low ? low : high;
        places[i] = high < low ? high_place : low_place;
        places[i + 1] = high < low ? low_place : high_place;
      }
    }
  }

  // Takes the keys after the first `skipped` in the merge of a...middle and middle...end.
  __device__ void merge(Rows& rows, int a, int middle, int end, int skipped) {
    const int both = a + middle + skipped;
    int most = least(middle, a + skipped);
    if (a < both - end) a = both - end;
    while (a < most) {
      const int guess = (a + most) >> 1;
      if (rows.key(guess) <= rows.key(both - guess - 1)) {
        a = guess + 1;
      } else {
        most = guess;
      }
    }
    int b = both - a;
    Key a_key = rows.key(a);
    Key b_key = rows.key(b);
#pragma unroll
    for (int i = 0; i < kRun; ++i) {
      const bool from_b = (b < end) & ((a >= middle) | (b_key < a_key));
      const int taken = from_b ? b : a;
      keys[i] = from_b ? b_key : a_key;
      if (kPlaces) places[i] = rows.place(taken);
      const Key next = rows.key(taken + 1);
      a = from_b ? a : taken + 1;
      b = from_b ? taken + 1 : b;
      a_key = from_b ? a_key : next;
      b_key = from_b ? next : b_key;
    }
  }

  Key keys[kRun];
  unsigned places[kRun];
};

// A stable merge sort. Each block takes `share` elements, which are whole rows, and a thread takes a run of one row.
extern "C" __global__ void __launch_bounds__(kMostThreads)
    sort_by_merging(const Bits* __restrict__ input, Result* __restrict__ output, Index size, int length, int share) {
  __shared__ Rows rows;
  const Index start = Index(blockIdx.x) * share;
  const int count = int(least<Index>(share, size - start));
  Run run;
#pragma unroll
  for (int i = 0; i < kRun; ++i) {
    const int at = threadIdx.x + i * blockDim.x;
    run.keys[i] = at < count ? input[start + at] : 0;
  }
#pragma unroll
  for (int i = 0; i < kRun; ++i) rows.key(threadIdx.x + i * blockDim.x) = to_key(run.keys[i]);
  __syncthreads();

  const unsigned team = (length + kRun - 1) / kRun;
  const int row = threadIdx.x / team * length;
  const int row_end = least(row + length, count);
  const int place = threadIdx.x % team * kRun;
  const int first = row + place;
#pragma unroll
  for (int i = 0; i < kRun; ++i) {
    run.keys[i] = first + i < row_end ? rows.key(first + i) : kLastKey;
    run.places[i] = place + i;
  }
  run.sort();
  for (int sorted = kRun;; sorted *= 2) {
#pragma unroll
    for (int i = 0; i < kRun; ++i) {
      if (first + i < row_end) rows.key(first + i) = run.keys[i];
      if (first + i < row_end && kPlaces) rows.place(first + i) = run.places[i];
    }
    __syncthreads();
    if (sorted >= length) break;
    const int skipped = place & (2 * sorted - 1);
    const int pair = first - skipped;
    if (first < row_end)
      run.merge(rows, pair, least(pair + sorted, row_end), least(pair + 2 * sorted, row_end), skipped);
    __syncthreads();
  }
  for (int at = threadIdx.x; at < count; at += blockDim.x) {
    output[start + at] = kPlaces ? Result(rows.place(at)) : Result(from_key(rows.key(at)));
  }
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
