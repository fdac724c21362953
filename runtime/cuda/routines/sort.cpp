// Launches templates/sort.cu, around CUB's radix sort where rows are long.
#include <algorithm>
#include <cstring>
#include <format>
#include <limits>

#include "runtime/cuda/routines/radix_sorter.hpp"
#include "runtime/cuda/routines/routines.hpp"

namespace fumo::cuda {
namespace {

/// Comparing every pair of a row beats merging up to this length.
constexpr std::int64_t kShortRow = 10;
/// The keys that a merging thread holds in registers.
constexpr std::int64_t kRun = 16;
/// What a block may declare, less the gaps and the margin that the template adds.
constexpr std::int64_t kSharedBytes = 46 << 10;
/// A row this long fills the GPU by itself, which spares the passes that tell rows apart.
constexpr std::int64_t kLongRow = 1 << 20;
/// Rows are sorted this many elements at a time, which bounds the scratch memory and keeps positions to 32 bits.
constexpr std::int64_t kBatchElements = 1 << 28;

int key_bytes_of(DType dtype) { return std::max(static_cast<int>(size_of(dtype)), 4); }

/// Whole warps, whose keys and 16-bit places fit in shared memory.
std::int64_t most_merging_threads(const Call& call) {
  const std::int64_t bytes = key_bytes_of(call.inputs[0].dtype) + (call.routine == Routine::ArgSort ? 2 : 0);
  return std::min<std::int64_t>(kSharedBytes / (kRun * bytes) / kWarpThreads * kWarpThreads, 2L * kRoutineThreads);
}

std::uint64_t infinity_bits(DType dtype) {
  std::uint64_t bits = 0;
  const Number infinity = Number::from_double(dtype, std::numeric_limits<double>::infinity());
  std::memcpy(&bits, infinity.bytes.data(), size_of(dtype));
  return bits;
}

Tensor some_rows(Tensor rows, std::int64_t first, std::int64_t count) {
  rows.data = static_cast<char*>(rows.data) + first * rows.shape[1] * size_of(rows.dtype);
  rows.shape[0] = std::min(count, rows.shape[0] - first);
  return rows;
}

}  // namespace

std::string sort_source(const Call& call) {
  const DType dtype = call.inputs[0].dtype;
  return program_source("sort",
                        std::format("using Bits = {};\nusing Result = {};\nconstexpr bool kSigned = {}, kPlaces = {};\n"
                                    "constexpr Bits kInfinity = {:#x};\nconstexpr int kRun = {}, kMostThreads = {};\n",
                                    bits_type_name(dtype), bits_type_name(call.output.dtype), is_signed(dtype),
                                    call.routine == Routine::ArgSort, is_float(dtype) ? infinity_bits(dtype) : 0, kRun,
                                    most_merging_threads(call)));
}

// Rows too long for a block are sorted as one, and then stably by row. Unlike CUB's segmented sorts, that fills the GPU
// whatever the rows' length, and never waits for it.
void sort_rows(Device& device, const Call& call) {
  const Program program(device, sort_source(call));
  const Tensor& input = call.inputs[0];
  void* const output = call.output.data;
  const std::int64_t rows = input.shape[0];
  const std::int64_t length = input.shape[1];
  const std::int64_t size = rows * length;
  const Grid grid = a_thread_each(size);
  if (length <= kShortRow) {
    return program.launch("sort_by_rank", grid, input.data, output, size, static_cast<int>(length));
  }
  if (const std::int64_t team = groups_of(kRun, length); team <= most_merging_threads(call)) {
    const std::int64_t together = std::clamp<std::int64_t>(kRoutineThreads / team, 1, rows);
    const auto threads = static_cast<int>(groups_of(kWarpThreads, together * team) * kWarpThreads);
    return program.launch("sort_by_merging", {groups_of(together, rows), threads}, input.data, output, size,
                          static_cast<int>(length), static_cast<int>(together * length));
  }

  if (const std::int64_t batch = length >= kLongRow ? 1 : kBatchElements / length; rows > batch) {
    for (std::int64_t first = 0; first < rows; first += batch) {
      const Tensor part = some_rows(input, first, batch);
      sort_rows(device, {call.routine, call.option, {&part, 1}, some_rows(call.output, first, batch)});
    }
    return;
  }

  const int key_bytes = key_bytes_of(input.dtype);
  const bool keys_suffice = rows == 1 && call.routine == Routine::Sort;
  RadixSorter sorter(size, key_bytes, !keys_suffice);
  program.launch("make_keys", grid, input.data, sorter.keys(), sorter.order(), size);
  sorter.sort(device, key_bytes, 8 * static_cast<int>(size_of(input.dtype)));
  if (keys_suffice) return program.launch("finish_from_keys", grid, sorter.keys(), output, size);

  if (rows > 1) {
    program.launch("make_row_keys", grid, sorter.order(), sorter.keys(), size, static_cast<std::uint32_t>(length));
    sorter.sort(device, sizeof(std::uint32_t), bits_for(rows));
  }
  program.launch("finish_from_order", grid, input.data, sorter.order(), output, size,
                 static_cast<std::uint32_t>(length));
}

}  // namespace fumo::cuda
