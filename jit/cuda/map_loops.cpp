// A map gives each thread `width` points of a row. With a band axis, threads go across a few columns, then down the
// band, so that a warp fills whole sectors of operands that lie either way.
#include <algorithm>

#include "jit/cuda/loops.hpp"

namespace fumo::jit {
namespace {

constexpr std::int64_t kBandRows = 32;

/// The threads that lie side by side in a band.
int band_columns(const Kernel& kernel) { return kernel.spread ? 8 : 4; }

std::int64_t band_rows(const Kernel& kernel) {
  const Arg& extent = kernel.extents[kernel.band_axis];
  return extent.fixed ? std::min(extent.value, kBandRows) : kBandRows;
}

/// Gives the distance between a thread's points.
std::string place_in_bands(CudaWriter& out, CudaEvaluator& code, const Kernel& kernel, std::vector<CudaDigit> digits) {
  const int columns = band_columns(kernel);
  const std::int64_t rows = band_rows(kernel);
  const CudaDigit band = digits[kernel.band_axis];
  out.line("const Index bands = ({} + {}) / {};", band.limit, rows - 1, rows);
  out.line("const Index strips = ({} + {}) / {};", digits.back().limit, columns * kernel.width - 1,
           columns * kernel.width);
  digits[kernel.band_axis] = {"band", "bands"};
  digits.back() = {"strip", "strips"};
  // A gather that comes back to a strip's sectors soon finds them in the cache.
  const auto gathers = [](const Instr& instr) { return instr.op == Op::Load && instr.in[1] != kNoValue; };
  if (std::ranges::any_of(kernel.code, gathers)) std::ranges::rotate(digits, digits.end() - 1);
  digits.push_back({"row", std::to_string(rows)});
  digits.push_back({"column", std::to_string(columns)});
  code.unflatten("thread", digits);
  out.line("const Index {} = band * {} + row;", band.name, rows);
  out.line("const Index start = strip * {} + column * {};", columns * kernel.width, kernel.spread ? 1 : kernel.width);
  out.line("if (c0 >= {} || {} >= {} || start >= {}) return;", code.extent(0), band.name, band.limit,
           code.extent(kernel.rank() - 1));
  return kernel.spread ? std::to_string(columns) : "1";
}

std::string place_in_rows(CudaWriter& out, CudaEvaluator& code, const Kernel& kernel, std::vector<CudaDigit> digits) {
  out.line("const Index columns = ({} + {}) / {};", digits.back().limit, kernel.width - 1, kernel.width);
  out.line("if (thread >= {} * columns) return;", code.product(0, kernel.rank() - 1));
  digits.back() = {"column", "columns"};
  code.unflatten("thread", digits);
  out.line("const Index start = column * {};", kernel.spread ? 1 : kernel.width);
  return kernel.spread ? "columns" : "1";
}

void place_neighbours(CudaWriter& out, CudaEvaluator& code, const Kernel& kernel) {
  CudaPoint first{std::vector<std::string>(kernel.rank()), "", false};
  const auto digits = code.name_axes(0, kernel.rank(), "", first);
  first.coordinates.back() = "start";
  out.line("const Index thread = Index(block) * {} + threadIdx.x;", kernel.threads);
  const std::string step = (kernel.band_axis == kNoValue ? place_in_rows : place_in_bands)(out, code, kernel, digits);
  code.take_neighbours(first, digits.back().limit + " - start", step);
}

/// A point past the end repeats the thread's first, and is not stored.
void place_flat(CudaWriter& out, CudaEvaluator& code, const Kernel& kernel) {
  out.line("const Index first = Index(block) * {} + threadIdx.x;", kernel.threads * kernel.width);
  out.line("const Index room = {} - first;", code.product(0, kernel.rank()));
  out.line("if (room <= 0) return;");
  for (int i = 0; i < kernel.width; ++i) {
    CudaPoint point{std::vector<std::string>(kernel.rank()), std::format("{} < room", i * kernel.threads)};
    code.unflatten(std::format("{} ? first + {} : first", point.exists, i * kernel.threads),
                   code.name_axes(0, kernel.rank(), std::format("_{}", i), point));
    code.scope.points.push_back(std::move(point));
  }
  code.scope.varying = all_axes(kernel.rank());
}

}  // namespace

void print_map(CudaWriter& out, const Kernel& kernel) {
  const Dependence dependence(kernel);
  CudaEvaluator code(out, kernel, dependence);
  (kernel.flat ? place_flat : place_neighbours)(out, code, kernel);
  code.evaluate(dependence.final_stores);
}

std::int64_t map_blocks(const Kernel& kernel, Arguments arguments) {
  if (kernel.flat) return parts_of(parts_of(kernel.outer_points(arguments), kernel.width), kernel.threads);
  const std::int64_t last = kernel.extents.back().get(arguments);
  std::int64_t rows = kernel.outer_points(arguments) / last;
  std::int64_t columns = parts_of(last, kernel.width);
  if (kernel.band_axis != kNoValue) {
    const std::int64_t along = kernel.extents[kernel.band_axis].get(arguments);
    rows = rows / along * parts_of(along, band_rows(kernel)) * band_rows(kernel);
    columns = parts_of(columns, band_columns(kernel)) * band_columns(kernel);
  }
  return parts_of(rows * columns, kernel.threads);
}

}  // namespace fumo::jit
