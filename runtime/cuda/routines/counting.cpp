// Launches templates/positions.cu, bincount.cu and superseded.cu.
#include <format>

#include "runtime/cuda/routines/radix_sorter.hpp"
#include "runtime/cuda/routines/routines.hpp"

namespace fumo::cuda {
namespace {

/// The bits that one warp searches.
constexpr std::int64_t kSearchChunk = 2048;
/// 16 KB, which still lets a multiprocessor hold all the blocks that it can run.
constexpr std::int64_t kSharedBins = 4096;
/// Each block ends by adding its copy of the bins to the result, so it should count well over that many values.
constexpr std::int64_t kValuesPerBlock = 4 * kSharedBins;
constexpr std::int64_t kFanOut = 32;

void count_values(Device& device, const Program& program, const Call& call) {
  const std::int64_t size = call.inputs[0].shape[0];
  const std::int64_t bins = call.output.shape[0];
  device.fill(call.output.data, 0, static_cast<std::size_t>(bins) * sizeof(std::uint32_t));
  program.launch("count_values", {groups_of(kValuesPerBlock, size), kRoutineThreads}, call.inputs[0].data, size,
                 call.output.data, bins);
}

void sum_weights(Device& device, const Program& program, const Call& call) {
  const std::int64_t size = call.inputs[0].shape[0];
  const std::int64_t bins = call.output.shape[0];
  const std::int64_t bytes = size_of(call.output.dtype);
  require_sortable(bins);
  RadixSorter sorter(size, sizeof(std::uint32_t), true);
  program.launch("make_keys", a_thread_each(size), call.inputs[0].data, sorter.keys(), sorter.order(), size);
  sorter.sort(device, sizeof(std::uint32_t), bits_for(bins));

  const Buffer tree = device_scratch(size + size / (kFanOut - 1), bytes);
  char* level = tree.data();
  program.launch("gather_weights", a_thread_each(size), call.inputs[1].data, sorter.order(), level, size);
  for (std::int64_t count = size; count >= kFanOut; count /= kFanOut) {
    char* const sums = level + count * bytes;
    program.launch("sum_groups", a_thread_each(count / kFanOut), level, sums, count / kFanOut);
    level = sums;
  }
  program.launch("sum_bins", a_thread_each(bins), sorter.keys(), tree.data(), size, call.output.data, bins);
}

}  // namespace

std::string positions_source(const Call& call) {
  return program_source("positions", std::format("using Position = {};\nconstexpr int kChunk = {};\n",
                                                 bits_type_name(call.output.dtype), kSearchChunk));
}

std::string bins_source(const Call& call) {
  return program_source(
      "bincount",
      std::format("using Value = {};\nusing Weight = {};\nconstexpr int kSharedBins = {}, kFanOut = {};\n",
                  bits_type_name(call.inputs[0].dtype), part_type_name(call.output.dtype), kSharedBins, kFanOut));
}

void find_positions(Device& device, const Call& call) {
  const Program program(device, positions_source(call));
  const std::int64_t size = call.inputs[0].shape[0];
  const std::int64_t chunks = groups_of(kSearchChunk, size);
  const auto launch = [&](void* counts, void* output) {
    program.launch("find_positions", a_warp_each(chunks), call.inputs[0].data, size, static_cast<int>(call.option),
                   counts, output);
  };
  if (chunks == 1) return launch(nullptr, call.output.data);

  const Buffer counts = device_scratch(chunks, size_of(DType::Int64));
  const Buffer ends = device_scratch(chunks, size_of(DType::Int64));
  launch(counts.data(), nullptr);
  const Dims line{1, chunks, 1};
  scan_lines(device, Op::Add, dense_tensor(counts, DType::Int64, line), dense_tensor(ends, DType::Int64, line));
  launch(ends.data(), call.output.data);
}

void fill_bins(Device& device, const Call& call) {
  const Program program(device, bins_source(call));
  if (call.inputs.size() == 1) return count_values(device, program, call);
  sum_weights(device, program, call);
}

void mark_superseded(Device& device, const Call& call) {
  const std::int64_t size = call.output.shape[0];
  require_sortable(size);
  const int table_bits = bits_for(2 * size);
  const std::size_t table_bytes = sizeof(std::uint32_t) << table_bits;
  const Buffer table(Place::Device, table_bytes);
  device.fill(table.data(), 0, table_bytes);
  device.fill(call.output.data, 0, static_cast<std::size_t>(size));
  Program(device, superseded_source())
      .launch("mark_superseded", a_thread_each(size), call.inputs[0].data, size, table.data(), table_bits,
              call.output.data);
}

}  // namespace fumo::cuda
