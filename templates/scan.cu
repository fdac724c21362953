// Inclusive scans of strided lines, in an order that the launcher's `Tiling` alone decides.
//
// A block takes some neighbouring lines, and goes along them a tile at a time. A tile passes through shared memory, so
// that it is read in the order that suits the input and written in the one that suits the output.
//
// Lines may be cut into segments. A first launch then leaves their totals in [batch, line, segment]; those are scanned
// the same way; and a second launch scans each segment on from the total before it.
//
// Defined before this text: Part (unsigned, float or Half), StoredPart (the same, or a Half that is summed as a float),
// kParts (2 for a complex number), kMultiply, kThreads, kRun (a thread's share of a tile), kSlots, kSerialLength.

using Index = long long;
using Word = decltype(Part{} + 0U);

constexpr int kWarp = 32;
constexpr unsigned kAllLanes = 0xFFFFFFFF;

template <class T>
struct alignas(kParts * sizeof(T)) Parts {
  T parts[kParts];
};
using Value = Parts<Part>;
using Element = Parts<StoredPart>;
// Registers are rationed so that this many blocks share a multiprocessor, and cover each other's barriers.
constexpr int kResidentBlocks = sizeof(Value) > 8 ? 2 : 4;

template <class To, class From>
__device__ inline Parts<To> converted(const Parts<From>& value) {
  Parts<To> result;
  for (int i = 0; i < kParts; ++i) result.parts[i] = To(value.parts[i]);
  return result;
}

// Adding -0.0 changes nothing, not even another -0.0.
__device__ inline Value neutral() {
  Value result;
  for (int i = 0; i < kParts; ++i) result.parts[i] = Part(kMultiply ? Word(i == 0) : -Word(0));
  return result;
}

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

__device__ inline Value from_lower_lane(Value value, int distance) {
  for (int i = 0; i < kParts; ++i) value.parts[i] = Part(__shfl_up_sync(kAllLanes, Word(value.parts[i]), distance));
  return value;
}

__device__ inline int at_most(int limit, Index count) { return count < limit ? int(count) : limit; }

// How a block moves tiles of the input or the output. Its threads form rows, which lie along memory. Each then moves
// kRun elements, a step apart.
struct Side {
  Index line, place, batches[2], step;  // Strides in bytes, as is `slot_step` in shared memory.
  int row_bits, step_bits, slot_step;
  bool lines_adjoin, steps_over_lines;
};

struct Tiling {
  // Where a tile's element lies in shared memory. The gaps spread every walk over the banks.
  __device__ int slot(int line, int place) const { return line * pitch + place + (place >> gap_bits); }

  Side input, output;
  Index lines, length, segment_length;
  unsigned groups, segments, inner_batches;
  int width_bits, height, pitch, gap_bits;
};

// A thread's part in moving tiles. `Byte` is const for the input.
template <class Byte>
struct Walk {
  __device__ Walk(const Tiling& tiling, const Side& side, Byte* corner, int lines) {
    const int column = threadIdx.x & ((1 << side.row_bits) - 1);
    const int row = threadIdx.x >> side.row_bits;
    const int line = side.lines_adjoin ? column : row;
    place = side.lines_adjoin ? row : column;
    lines_left = lines - line;
    slot = tiling.slot(line, place);
    first = corner + line * side.line + place * side.place;
  }

  template <class Visit>
  __device__ void each_slot(const Side& side, Value* tile, Visit visit) const {
    char* address = reinterpret_cast<char*>(tile + slot);
#pragma unroll
    for (int turn = 0; turn < kRun; ++turn, address += side.slot_step) visit(turn, *reinterpret_cast<Value*>(address));
  }

  // Calls `visit(turn, address)` for its elements among the first `places` of a tile, and goes on to the next tile.
  template <class Visit>
  __device__ void advance(const Tiling& tiling, const Side& side, int places, Visit visit) {
    const int places_left = at_most(tiling.height, places) - place;
    const int left = lines_left <= 0 || places_left <= 0 ? 0 : side.steps_over_lines ? lines_left : places_left;
    const int count = (left + (1 << side.step_bits) - 1) >> side.step_bits;
    Byte* address = first;
#pragma unroll
    for (int turn = 0; turn < kRun; ++turn, address += side.step) {
      if (turn < count) visit(turn, address);
    }
    first += tiling.height * side.place;
  }

  Byte* first;
  int place, lines_left, slot;
};

__device__ inline void scan_in_turn(Value* tile, const Tiling& tiling) {
#pragma unroll 1
  for (int line = threadIdx.x; line < 1 << tiling.width_bits; line += kThreads) {
    Value* const values = tile + tiling.slot(line, 0);
    Value running = values[0];
#pragma unroll 1
    for (int place = 1; place < int(tiling.length); ++place) values[place] = running = combine(running, values[place]);
  }
}

// Threads `width` apart hold the totals of one line's runs. Gives what comes before this thread's run, and moves
// `carry` past the tile. What lies past a line's end spoils only its last total, which nothing uses.
__device__ inline Value total_before(Value total, Value& carry, int width) {
  __shared__ Value totals[kThreads];
  const int lane = threadIdx.x % kWarp;
  for (int distance = width; distance < kWarp; distance *= 2) {
    const Value lower = from_lower_lane(total, distance);
    if (lane >= distance) total = combine(lower, total);
  }
  totals[threadIdx.x] = total;
  __syncthreads();
  const int team = width < kWarp ? kWarp : width;
  Value before = neutral();
  Value all = neutral();
#pragma unroll 4
  for (int last = team - width + (threadIdx.x & (width - 1)); last < kThreads; last += team) {
    all = combine(all, totals[last]);
    if (last < int(threadIdx.x)) before = all;
  }
  if (lane >= width) before = combine(before, totals[threadIdx.x - width]);
  before = combine(carry, before);
  carry = combine(carry, all);
  return before;
}

// Writes `totals` if there is no `output`, and otherwise reads them.
extern "C" __global__ void __launch_bounds__(kThreads, kResidentBlocks)
    scan_tiles(const char* __restrict__ input, char* __restrict__ output, Value* __restrict__ totals, Tiling tiling) {
  __shared__ Value tile[kSlots];
  // The first launch goes backwards, so that the second starts on what is still in the cache.
  unsigned rest = output == nullptr ? gridDim.x - 1 - blockIdx.x : blockIdx.x;
  const auto take = [&](unsigned count) {
    if (rest == 0 || count == 1) return 0U;
    const unsigned part = rest % count;
    rest /= count;
    return part;
  };
  const Index first_line = Index(take(tiling.groups)) << tiling.width_bits;
  const unsigned segment = take(tiling.segments);
  const Index own_totals = (rest * tiling.lines + first_line) * tiling.segments + segment;
  const unsigned inner_batch = take(tiling.inner_batches);
  const Index first_place = segment * tiling.segment_length;
  const auto corner = [&](const Side& side) {
    return rest * side.batches[0] + inner_batch * side.batches[1] + first_line * side.line + first_place * side.place;
  };
  const int width = 1 << tiling.width_bits;
  const int lines = at_most(width, tiling.lines - first_line);
  const int length = at_most(int(tiling.segment_length), tiling.length - first_place);

  Walk<const char> reader(tiling, tiling.input, input + corner(tiling.input), lines);
  Element coming[kRun] = {};
  const auto fetch = [&](int start) {
    reader.advance(tiling, tiling.input, length - start,
                   [&](int turn, const char* address) { coming[turn] = *reinterpret_cast<const Element*>(address); });
  };
  fetch(0);

  Walk<char> writer(tiling, tiling.output, output + corner(tiling.output), lines);
  const int line = threadIdx.x & (width - 1);
  const int place = (threadIdx.x >> tiling.width_bits) * kRun;
  const int run = tiling.slot(line, place);
  const auto own_total = [&] { return totals + own_totals + Index(line) * tiling.segments; };
  Value carry = output != nullptr && segment > 0 && line < lines ? own_total()[-1] : neutral();
  for (int start = 0; start < length; start += tiling.height) {
    reader.each_slot(tiling.input, tile, [&](int turn, Value& value) { value = converted<Part>(coming[turn]); });
    __syncthreads();
    if (start + tiling.height < length) fetch(start + tiling.height);

    if (tiling.length <= kSerialLength) {
      scan_in_turn(tile, tiling);
    } else {
      Value values[kRun];
#pragma unroll
      for (int i = 0; i < kRun; ++i) values[i] = i == 0 ? tile[run] : combine(values[i - 1], tile[run + i]);
      const Value before = total_before(values[kRun - 1], carry, width);
      if (output == nullptr) continue;
      // A complex product would notice even a factor of 1.
      const bool is_first = kMultiply && kParts > 1 && first_place + start + place == 0;
#pragma unroll
      for (int i = 0; i < kRun; ++i) tile[run + i] = is_first ? values[i] : combine(before, values[i]);
    }
    __syncthreads();
    Element going[kRun];
    writer.each_slot(tiling.output, tile, [&](int turn, Value& value) { going[turn] = converted<StoredPart>(value); });
    __syncthreads();
    writer.advance(tiling, tiling.output, length - start,
                   [&](int turn, char* address) { *reinterpret_cast<Element*>(address) = going[turn]; });
  }
  if (output == nullptr && place == 0 && line < lines) *own_total() = carry;
}
