// Launches templates/scan.cu. Its float results depend on the constants here, and on nothing about the GPU.
#include <algorithm>
#include <array>
#include <bit>
#include <format>
#include <ranges>

#include "runtime/cuda/routines/routines.hpp"
#include "templates/templates.hpp"

namespace fumo::cuda {
namespace {

/// As many blocks as a large GPU holds at once.
constexpr std::int64_t kFullBlocks = 512;
/// With fewer, reading the lines twice to cut them into segments is the quicker way.
constexpr std::int64_t kBusyBlocks = 200;
/// So many tiles in turn take as long as the two more launches that segments need.
constexpr std::int64_t kFewTiles = 4;
/// More in turn would round too much.
constexpr std::int64_t kMostTiles = 256;
/// A tile's places, unless lines are few or short.
constexpr std::int64_t kUsualHeight = 64;
/// Lower tiles would be mostly gaps in shared memory.
constexpr std::int64_t kLeastHeight = 4;
/// Memory is slow to move shorter pieces.
constexpr std::int64_t kLeastPieceBytes = 64;

/// As the template has them.
struct Side {
  std::int64_t line, place;
  std::array<std::int64_t, 2> batches;
  std::int64_t step;
  int row_bits, step_bits, slot_step;
  bool lines_adjoin, steps_over_lines;
};
struct Tiling {
  Side input, output;
  std::int64_t lines, length, segment_length;
  std::uint32_t groups, segments, inner_batches;
  int width_bits, height, pitch, gap_bits;
};

/// The elements of a tile that one thread holds in registers.
std::int64_t run_length(DType dtype) { return size_of(dtype) < 8 ? 16 : 8; }
std::int64_t tile_size_of(DType dtype) { return kRoutineThreads * run_length(dtype); }
std::int64_t power_of_two_above(std::int64_t count) {
  return static_cast<std::int64_t>(std::bit_ceil<std::uint64_t>(count));
}
int bits_of(std::int64_t power_of_two) { return std::countr_zero<std::uint64_t>(power_of_two); }

/// The part that each axis of the input plays.
struct Axes {
  int place, line;
  std::array<int, 2> batches;
};

/// `shape` has `kMostScanAxes`.
Axes axes_of(const Dims& shape, const Dims& strides, const Dims& scanned, std::int64_t tile_size) {
  const Dims dense = row_major_strides(shape);
  int place = shape.size() - 1;
  while (shape[place] != scanned[1] || dense[place] != scanned[2]) --place;
  Dims others = shape;
  others[place] = 1;
  int line = fastest_axis(shape, strides);
  if (line < 0 || line == place) line = fastest_axis(others, dense);
  // Tiles that are mostly empty cost more than sectors that neighbouring blocks share.
  if (line < 0 || 4 * shape[line] * shape[place] < tile_size) {
    others[place] = 0;
    line = static_cast<int>(std::ranges::max_element(others) - others.begin());
  }
  Axes axes{place, line, {}};
  std::ranges::copy_if(std::views::iota(0, kMostScanAxes), axes.batches.begin(),
                       [&](int axis) { return axis != place && axis != line; });
  return axes;
}

/// Chooses the tiles' shape and the segments, for `batches` sets of lines.
void cut(Tiling& tiling, std::int64_t batches, DType dtype) {
  const std::int64_t tile_size = tile_size_of(dtype);
  const auto blocks = [&](std::int64_t width) { return batches * groups_of(width, tiling.lines); };
  const std::int64_t whole = std::max(power_of_two_above(tiling.length), kLeastHeight);
  const std::int64_t widest =
      std::max(std::min(tile_size / kUsualHeight, power_of_two_above(tiling.lines)), tile_size / whole);
  const bool adjoin = tiling.input.lines_adjoin || tiling.output.lines_adjoin;
  const std::int64_t narrowest = std::max({adjoin ? kLeastPieceBytes / size_of(dtype) : 0, tile_size / whole, 1L});
  std::int64_t width = widest;
  // The shortest pieces are worth it only to spare a second pass.
  const auto wanted_blocks = [&] { return adjoin && width == 2 * narrowest ? kBusyBlocks : kFullBlocks; };
  while (width > narrowest && blocks(width) < wanted_blocks()) width /= 2;

  const auto tiles = [&] { return groups_of(tile_size / width, tiling.length); };
  std::int64_t in_turn = tiles();
  if (in_turn > (blocks(width) < kBusyBlocks ? kFewTiles : kMostTiles)) {
    if (adjoin) width = widest;
    in_turn = std::min(groups_of(std::max(kFullBlocks / blocks(width), 1L), tiles()), kMostTiles);
  }
  tiling.width_bits = bits_of(width);
  tiling.height = static_cast<int>(tile_size / width);
  tiling.segment_length = in_turn * tiling.height;
  tiling.groups = static_cast<std::uint32_t>(groups_of(width, tiling.lines));
  tiling.segments = static_cast<std::uint32_t>(groups_of(in_turn, tiles()));
}

/// With few lines a warp takes several runs of each, which need a gap after every 32 places.
void leave_gaps(Tiling& tiling) {
  constexpr int kBanks = 32;
  const int runs = kBanks >> std::min(tiling.width_bits, bits_of(kBanks));
  tiling.gap_bits = bits_of(runs > 2 ? kBanks : tiling.height);
  tiling.pitch = tiling.height + (runs > 2 ? tiling.height / kBanks + runs / 2 : 1);
}

/// Threads step along the side's slower axis, unless that is too short.
void choose_steps(const Tiling& tiling, Side& side, DType total_type) {
  const int all = bits_of(kRoutineThreads);
  const int fast = side.lines_adjoin ? tiling.width_bits : bits_of(tiling.height);
  const int slow = side.lines_adjoin ? bits_of(tiling.height) : tiling.width_bits;
  const bool steps_fast = fast > all;
  side.row_bits = steps_fast ? all - slow : fast;
  side.step_bits = steps_fast ? all - slow : all - fast;
  side.steps_over_lines = steps_fast == side.lines_adjoin;
  const int step = 1 << side.step_bits;
  side.step = step * (side.steps_over_lines ? side.line : side.place);
  const int slots = side.steps_over_lines ? step * tiling.pitch : step + (step >> tiling.gap_bits);
  side.slot_step = slots * static_cast<int>(size_of(total_type));
}

Tiling tiling_for(const Tensor& input, const Axes& axes, std::int64_t batches, DType total_type) {
  const Dims& shape = input.shape;
  const auto side_for = [&](const Dims& strides) {
    const auto bytes = [&](int axis) { return strides[axis] * size_of(input.dtype); };
    Side side{};
    side.line = bytes(axes.line);
    side.place = bytes(axes.place);
    side.batches = {bytes(axes.batches[0]), bytes(axes.batches[1])};
    side.lines_adjoin = fastest_axis(shape, strides) == axes.line;
    return side;
  };
  Tiling tiling{};
  tiling.input = side_for(input.strides);
  tiling.output = side_for(row_major_strides(shape));
  tiling.lines = shape[axes.line];
  tiling.length = shape[axes.place];
  tiling.inner_batches = static_cast<std::uint32_t>(shape[axes.batches[1]]);
  cut(tiling, batches, input.dtype);
  leave_gaps(tiling);
  choose_steps(tiling, tiling.input, total_type);
  choose_steps(tiling, tiling.output, total_type);
  return tiling;
}

}  // namespace

DType scan_total_type(Op combine, DType dtype) { return combine == Op::Add ? accumulator_of(dtype) : dtype; }

std::string scan_source(Op combine, DType dtype) {
  return program_source(
      "scan",
      std::format("{}using Part = {};\nusing StoredPart = {};\nconstexpr bool kMultiply = {};\n"
                  "constexpr int kParts = {}, kThreads = {}, kRun = {}, kSlots = {}, kSerialLength = {};\n",
                  is_half(dtype) ? template_text("half.cu") : "", part_type_name(scan_total_type(combine, dtype)),
                  part_type_name(dtype), combine == Op::Mul, is_complex(dtype) ? 2 : 1, kRoutineThreads,
                  run_length(dtype), tile_size_of(dtype) / kLeastHeight * (kLeastHeight + 1), kSerialScanLength));
}

void scan_lines(Device& device, Op combine, Tensor input, const Tensor& output) {
  while (input.shape.size() < kMostScanAxes) {
    input.shape.insert(0, 1);
    input.strides.insert(0, 0);
  }
  const Axes axes = axes_of(input.shape, input.strides, output.shape, tile_size_of(input.dtype));
  const std::int64_t batches = input.shape[axes.batches[0]] * input.shape[axes.batches[1]];
  const DType total_type = scan_total_type(combine, output.dtype);
  const Tiling tiling = tiling_for(input, axes, batches, total_type);
  const Program program(device, scan_source(combine, output.dtype));
  const auto launch = [&](void* results, void* totals) {
    program.launch("scan_tiles", {batches * tiling.groups * tiling.segments, kRoutineThreads}, input.data, results,
                   totals, tiling);
  };
  if (tiling.segments == 1) return launch(output.data, nullptr);

  const Dims rows{batches * tiling.lines, tiling.segments, 1};
  const Buffer totals = device_scratch(element_count(rows), size_of(total_type));
  const Buffer carries = device_scratch(element_count(rows), size_of(total_type));
  launch(nullptr, totals.data());
  scan_lines(device, combine, dense_tensor(totals, total_type, rows), dense_tensor(carries, total_type, rows));
  launch(output.data, carries.data());
}

}  // namespace fumo::cuda
