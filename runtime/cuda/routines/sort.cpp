// Launches templates/sort.cu around CUB's radix sort.
#include <algorithm>
#include <format>

#include "runtime/cuda/routines/radix_sorter.hpp"
#include "runtime/cuda/routines/routines.hpp"

namespace fumo::cuda {
namespace {

/// Comparing every pair of a row beats a radix sort's passes up to this length.
constexpr std::int64_t kShortRow = 128;
/// So it does for longer rows, while the work is less than those passes take to launch.
constexpr std::int64_t kFewComparisons = 1 << 22;
/// Rows are sorted this many elements at a time, which bounds the scratch memory and keeps positions to 32 bits.
constexpr std::int64_t kBatchElements = 1 << 28;

Tensor some_rows(Tensor rows, std::int64_t first, std::int64_t count) {
  rows.data = static_cast<char*>(rows.data) + first * rows.shape[1] * size_of(rows.dtype);
  rows.shape[0] = std::min(count, rows.shape[0] - first);
  return rows;
}

}  // namespace

std::string sort_source(const Call& call) {
  const DType dtype = call.inputs[0].dtype;
  return program_source(
      "sort",
      std::format("using Bits = {};\nusing Result = {};\nconstexpr bool kSigned = {}, kFloat = {}, kPlaces = {};\n",
                  bits_type_name(dtype), bits_type_name(call.output.dtype), is_signed(dtype), is_float(dtype),
                  call.routine == Routine::ArgSort));
}

// Many rows are sorted as one, and then stably by row. Unlike CUB's segmented sorts, that fills the GPU whatever
// the rows' length, and never waits for it.
void sort_rows(Device& device, const Call& call) {
  const Program program(device, sort_source(call));
  const Tensor& input = call.inputs[0];
  void* const output = call.output.data;
  const std::int64_t rows = input.shape[0];
  const std::int64_t length = input.shape[1];
  const std::int64_t size = rows * length;
  const Grid grid = a_thread_each(size);
  if (length <= kShortRow || length <= kFewComparisons / size) {
    return program.launch("sort_by_rank", grid, input.data, output, size, static_cast<int>(length));
  }

  if (const std::int64_t batch = std::max<std::int64_t>(kBatchElements / length, 1); rows > batch) {
    for (std::int64_t first = 0; first < rows; first += batch) {
      const Tensor part = some_rows(input, first, batch);
      sort_rows(device, {call.routine, call.option, {&part, 1}, some_rows(call.output, first, batch)});
    }
    return;
  }

  const int bytes = static_cast<int>(size_of(input.dtype));
  const int key_bytes = std::max(bytes, 4);
  const bool keys_suffice = rows == 1 && call.routine == Routine::Sort;
  RadixSorter sorter(size, key_bytes, !keys_suffice);
  program.launch("make_keys", grid, input.data, sorter.keys(), sorter.order(), size);
  sorter.sort(device, key_bytes, 8 * bytes);
  if (keys_suffice) return program.launch("finish_from_keys", grid, sorter.keys(), output, size);

  if (rows > 1) {
    program.launch("make_row_keys", grid, sorter.order(), sorter.keys(), size, static_cast<std::uint32_t>(length));
    sorter.sort(device, sizeof(std::uint32_t), bits_for(rows));
  }
  program.launch("finish_from_order", grid, input.data, sorter.order(), output, size,
                 static_cast<std::uint32_t>(length));
}

}  // namespace fumo::cuda
