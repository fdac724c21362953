// The positions of set bits, and histograms.
#include <algorithm>
#include <array>
#include <cstring>
#include <numeric>
#include <unordered_set>
#include <vector>

#include "engine/error.hpp"
#include "runtime/cpu/routines/routines.hpp"
#include "runtime/cpu/thread_pool.hpp"

namespace fumo::cpu {
namespace {

constexpr std::int64_t kWord = sizeof(std::uint64_t);

struct Search {
  const std::uint8_t* bits;
  std::uint8_t wanted;

  [[nodiscard]] bool matches(std::int64_t position) const { return bits[position] == wanted; }

  /// How many of the next `kWord` elements match.
  [[nodiscard]] std::int64_t count_word(std::int64_t position) const {
    std::uint64_t word = 0;
    std::memcpy(&word, bits + position, sizeof word);
    const auto ones = static_cast<std::int64_t>(word * 0x0101010101010101 >> 56);
    return wanted != 0 ? ones : kWord - ones;
  }

  [[nodiscard]] std::int64_t count(std::int64_t position, std::int64_t end) const {
    std::int64_t found = 0;
    for (; position + kWord <= end; position += kWord) found += count_word(position);
    for (; position < end; ++position) found += matches(position) ? 1 : 0;
    return found;
  }
};

/// Every position is written, and kept only if it matches, so that dense bits cost no mispredicted branches.
template <class Position>
void write_positions(const Search search, std::int64_t position, std::int64_t end, Position* next, Position* full) {
  const auto take = [&](std::int64_t candidate) {
    *next = static_cast<Position>(candidate);
    next += search.matches(candidate) ? 1 : 0;
  };
  for (; position + kWord <= end && next != full; position += kWord) {
    const std::int64_t found = search.count_word(position);
    if (found == full - next) break;
    if (found == 0) continue;
#pragma GCC unroll 8
    for (std::int64_t i = 0; i < kWord; ++i) take(position + i);
  }
  for (; position < end && next != full; ++position) take(position);
}

template <class Position>
void find_as(const Call& call) {
  const Search search{static_cast<const std::uint8_t*>(call.inputs[0].data), static_cast<std::uint8_t>(call.option)};
  const std::int64_t size = call.inputs[0].shape[0];
  const std::int64_t found = call.output.shape[0];
  auto* const output = static_cast<Position*>(call.output.data);
  const std::int64_t pieces = divide_up(size, kRoutineGrain);
  if (pieces < 4) return write_positions(search, 0, size, output, output + found);

  std::vector<std::int64_t> offsets(static_cast<std::size_t>(pieces) + 1);
  std::int64_t* const starts = offsets.data();
  const auto each_piece = [&](const auto& work) {
    parallel_for(pieces, 2, [&](std::int64_t begin, std::int64_t end) {
      for (std::int64_t piece = begin; piece < end; ++piece) {
        work(piece, piece * kRoutineGrain, std::min(size, (piece + 1) * kRoutineGrain));
      }
    });
  };
  each_piece(
      [&](std::int64_t piece, std::int64_t begin, std::int64_t end) { starts[piece + 1] = search.count(begin, end); });
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  check(offsets.back() == found, "there are as many positions as were counted");
  each_piece([&](std::int64_t piece, std::int64_t begin, std::int64_t end) {
    write_positions(search, begin, end, output + starts[piece], output + starts[piece + 1]);
  });
}

/// Adds `weight(i)` to the bin of each value, in order.
template <class Bin, class Value, class Weight>
void accumulate(const Call& call, const Value* values, const Weight& weight) {
  auto* const bins = static_cast<Bin*>(call.output.data);
  std::fill_n(bins, call.output.shape[0], Bin{0});
  const std::int64_t size = call.inputs[0].shape[0];
  for (std::int64_t i = 0; i < size; ++i) bins[values[i]] += weight(i);
}

template <class Value>
void fill_bins_from(const Call& call, const Value* values) {
  if (call.inputs.size() == 1) return accumulate<std::uint32_t>(call, values, [](std::int64_t) { return 1U; });
  const auto weigh = [&]<class Weight>(const Weight* weights) {
    accumulate<Weight>(call, values, [=](std::int64_t i) { return weights[i]; });
  };
  if (call.output.dtype == DType::SFloat) return weigh(static_cast<const float*>(call.inputs[1].data));
  // Unsigned integers wrap, to the same bits.
  if (is_integer(call.output.dtype)) return weigh(static_cast<const std::uint64_t*>(call.inputs[1].data));
  weigh(static_cast<const double*>(call.inputs[1].data));
}

}  // namespace

void find_positions(const Call& call) {
  if (call.output.dtype == DType::Int32) return find_as<std::int32_t>(call);
  find_as<std::int64_t>(call);
}

void fill_bins(const Call& call) {
  with_real_type(call.inputs[0].dtype, [&]<class T>(T) {
    if constexpr (std::is_integral_v<T>) {
      fill_bins_from(call, static_cast<const std::make_unsigned_t<T>*>(call.inputs[0].data));
    }
  });
}

// Only a GPU's run or its rehearsal needs this: the host settles clashes by writing in order.
void mark_superseded(const Call& call) {
  const auto* const positions = static_cast<const std::int64_t*>(call.inputs[0].data);
  auto* const marks = static_cast<std::uint8_t*>(call.output.data);
  std::unordered_set<std::int64_t> later;
  for (std::int64_t i = call.output.shape[0] - 1; i >= 0; --i) marks[i] = later.insert(positions[i]).second ? 0 : 1;
}

}  // namespace fumo::cpu
