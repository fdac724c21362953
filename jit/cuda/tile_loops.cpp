// A tiled kernel gives each thread a patch of a few rows, which stays in registers through every step. Threads trade
// the edges of their patches through shared memory.
//
// A point past the end of a row stands for the one that follows it in memory, and a point outside the array for any
// inside. So every point can be computed, and a Nearby gives just what a load at that distance would.
#include <algorithm>
#include <bit>
#include <map>

#include "jit/cuda/expressions.hpp"
#include "jit/cuda/loops.hpp"

namespace fumo::jit {
namespace {

constexpr int kSharedBytes = 24 << 10;

class TilePrinter {
 public:
  TilePrinter(CudaWriter& out, const Kernel& kernel)
      : out_(out), kernel_(kernel), tile_(kernel.tile), dependence_(kernel), code_(out, kernel, dependence_) {}

  std::int64_t print() {
    place_patch();
    // A round takes every Nearby whose operand needs only those of earlier rounds.
    std::vector<int> rounds_before(kernel_.code.size());
    std::map<int, std::vector<int>> rounds;
    for (int id = 0; id < std::ssize(kernel_.code); ++id) {
      for (const int operand : kernel_.code[id].in) {
        if (operand != kNoValue) rounds_before[id] = std::max(rounds_before[id], rounds_before[operand]);
      }
      if (kernel_.code[id].op == Op::Nearby) rounds[rounds_before[id]++].push_back(id);
    }
    for (const auto& [round, ids] : rounds) print_round(ids);
    evaluate(dependence_.final_stores);
    return kSharedBytes + 2 * slack_bytes();
  }

 private:
  /// A value that threads pass on: each offers its `source`, and takes that of the thread `distance` further.
  struct Trade {
    std::string type, source;
    std::map<int, std::string> takes{};
  };

  void place_patch() {
    const auto [core_rows, core_columns] = tile_.core();
    const auto [above, before] = tile_.margin;
    out_.line("const Index height = {};", kernel_.rank() == 1 ? "1" : code_.extent(0));
    out_.line("const Index width = {};", code_.extent(kernel_.rank() - 1));
    code_.unflatten(
        "block", {{"tile_row", ""}, {"tile_column", std::format("(width + {}) / {}", core_columns - 1, core_columns)}});
    out_.line("const int down = int(threadIdx.x / {}) * {} - {};", tile_.threads[1], tile_.rows, above);
    out_.line("const int right = int(threadIdx.x % {}) * {} - {};", tile_.threads[1], kDeviceWidth, before);
    out_.line("const Index top = tile_row * {} + down;", core_rows);
    out_.line("const Index left = tile_column * {} + right;", core_columns);
    for (int row = 0; row < tile_.rows; ++row) {
      CudaScope& scope = code_.scope;
      scope.tag = std::format("r{}", row);
      if (kernel_.even) {
        code_.take_neighbours(place_point(row, 0), "");
      } else {
        scope.points.clear();
        for (int column = 0; column < kDeviceWidth; ++column) scope.points.push_back(place_point(row, column));
        scope.varying = all_axes(kernel_.rank());
      }
      rows_.push_back(scope);
    }
  }

  /// At each end of the scratch, for the threads on the tile's edge, whose neighbours do not matter.
  [[nodiscard]] int slack_bytes() const { return (tile_.threads[1] + 1) * 8; }

  CudaPoint place_point(int row, int column) {
    const auto [core_rows, core_columns] = tile_.core();
    const std::string name = std::format("p{}_{}", row, column);
    out_.line("const Wrapped<Index> {} = wrap<Index>(top + {}, left + {}, height, width);", name, row, column);
    out_.line(
        "const bool {0}_kept = u32(down + {1}) < {2} && u32(right) < {3} && top + {1} < height && left + {4} < width;",
        name, row, core_rows, core_columns, column);
    CudaPoint point{{name + ".column"}, name + "_kept"};
    if (kernel_.rank() == 2) point.coordinates.insert(point.coordinates.begin(), name + ".row");
    return point;
  }

  void evaluate(const std::vector<int>& roots) {
    for (CudaScope& row : rows_) {
      std::swap(code_.scope, row);
      code_.evaluate(roots);
      std::swap(code_.scope, row);
    }
  }

  void print_round(const std::vector<int>& ids) {
    std::vector<int> operands;
    operands.reserve(ids.size());
    for (const int id : ids) operands.push_back(kernel_.code[id].in[0]);
    evaluate(operands);
    std::vector<Trade> trades;
    for (const int id : ids) {
      const Instr& instr = kernel_.code[id];
      const auto [down, right] = std::bit_cast<Step2d>(instr.data);
      for (int row = 0; row < tile_.rows; ++row) {
        for (int column = 0; column < kDeviceWidth; ++column) {
          std::string name = find(instr, row + down, column + right, trades);
          rows_[row].values[id].push_back(std::move(name));
        }
      }
    }
    const int widest = std::ranges::any_of(ids, [&](int id) { return size_of(kernel_.code[id].type) == 8; }) ? 8 : 4;
    const int plane = widest * kernel_.threads;
    for (std::span<const Trade> rest = trades; !rest.empty();) {
      const auto batch = rest.first(std::min<std::size_t>(rest.size(), kSharedBytes / plane));
      print_trades(batch, plane);
      rest = rest.subspan(batch.size());
    }
  }

  /// The name of the operand at a point that may lie in a neighbour's patch.
  std::string find(const Instr& instr, int row, int column, std::vector<Trade>& trades) {
    const int threads_down = row < 0 ? -1 : row / tile_.rows;
    const int threads_right = column < 0 ? -1 : column / kDeviceWidth;
    const auto& names = rows_[row - threads_down * tile_.rows].values[instr.in[0]];
    const std::string& source = names[names.size() == 1 ? 0 : column - threads_right * kDeviceWidth];
    const int distance = threads_down * tile_.threads[1] + threads_right;
    if (distance == 0) return source;
    auto trade = std::ranges::find(trades, source, &Trade::source);
    if (trade == trades.end()) trade = trades.insert(trade, {cuda_type(instr.type), source});
    return trade->takes.try_emplace(distance, std::format("n{}", taken_++)).first->second;
  }

  void print_trades(std::span<const Trade> trades, int plane) {
    const auto place = [&](const Trade& trade, int distance) {
      return std::format("reinterpret_cast<{}*>(scratch + {})[int(threadIdx.x) + {}]", trade.type,
                         slack_bytes() + (&trade - trades.data()) * plane, distance);
    };
    if (std::exchange(scratch_used_, true)) out_.line("__syncthreads();");
    for (const Trade& trade : trades) out_.line("{} = {};", place(trade, 0), trade.source);
    out_.line("__syncthreads();");
    for (const Trade& trade : trades) {
      for (const auto& [distance, name] : trade.takes)
        out_.line("const {} {} = {};", trade.type, name, place(trade, distance));
    }
  }

  CudaWriter& out_;
  const Kernel& kernel_;
  const Tile& tile_;
  Dependence dependence_;
  CudaEvaluator code_;
  std::vector<CudaScope> rows_;
  int taken_ = 0;
  bool scratch_used_ = false;
};

}  // namespace

std::int64_t print_tiles(CudaWriter& out, const Kernel& kernel) { return TilePrinter(out, kernel).print(); }

std::int64_t tile_blocks(const Kernel& kernel, Arguments arguments) {
  const std::int64_t width = kernel.extents.back().get(arguments);
  const auto [rows, columns] = kernel.tile.core();
  return parts_of(kernel.outer_points(arguments) / width, rows) * parts_of(width, columns);
}

}  // namespace fumo::jit
