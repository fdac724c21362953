// Launches templates/scan.cu. Its float results depend on the constants here, and on nothing about the GPU.
#include <format>

#include "runtime/cuda/routines/routines.hpp"
#include "templates/templates.hpp"

namespace fumo::cuda {
namespace {

/// With this many lines side by side, a thread for each reads whole sectors of memory.
constexpr std::int64_t kLeastSideBySide = 8;
/// Enough to fill a large GPU, so that cutting lines short gains nothing.
constexpr std::int64_t kBusyThreads = 1 << 17;
/// The elements that one thread takes in turn. More would round too much.
constexpr std::int64_t kLongRun = 256;
constexpr std::int64_t kShortRun = kSerialScanLength;

/// As the template has it.
struct Lines {
  std::int64_t units, length, inner, chunk, chunks;
};

void scan(const Program& program, const void* input, const Tensor& output) {
  const std::int64_t outer = output.shape[0];
  const std::int64_t length = output.shape[1];
  const std::int64_t inner = output.shape[2];
  const bool by_warps = length > kSerialScanLength && inner < kLeastSideBySide;
  const std::int64_t team = by_warps ? kWarpThreads : 1;
  const std::int64_t chunk = team * (outer * inner * team >= kBusyThreads ? kLongRun : kShortRun);
  const std::int64_t chunks = groups_of(chunk, length);
  const Lines lines{outer * chunks * inner, length, inner, chunk, chunks};
  const auto launch = [&](void* results, void* totals) {
    program.launch(by_warps ? "scan_by_warps" : "scan_by_threads", a_thread_each(lines.units * team), input, results,
                   totals, lines);
  };
  if (chunks == 1) return launch(output.data, nullptr);

  const Buffer totals = device_scratch(lines.units, size_of(output.dtype));
  const Buffer carries = device_scratch(lines.units, size_of(output.dtype));
  launch(nullptr, totals.data());
  scan(program, totals.data(), {carries.data(), output.dtype, {outer, chunks, inner}, {}});
  launch(output.data, carries.data());
}

}  // namespace

std::string scan_source(Op combine, DType dtype) {
  return program_source("scan",
                        std::format("{}using Part = {};\nconstexpr int kParts = {};\nconstexpr bool kMultiply = {};\n",
                                    is_half(dtype) ? template_text("half.cu") : "", part_type_name(dtype),
                                    is_complex(dtype) ? 2 : 1, combine == Op::Mul));
}

void scan_lines(Device& device, Op combine, const void* input, const Tensor& output) {
  scan({device, scan_source(combine, output.dtype)}, input, output);
}

}  // namespace fumo::cuda
