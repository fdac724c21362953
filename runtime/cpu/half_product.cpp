#include "runtime/cpu/half_product.hpp"

#include <array>

#include "engine/half.hpp"
#include "engine/memory.hpp"
#include "runtime/cpu/blas.hpp"
#include "runtime/cpu/loops.hpp"
#include "runtime/cpu/thread_pool.hpp"

namespace fumo::cpu {
namespace {

/// The fewest elements that are worth converting on another thread.
constexpr std::int64_t kConversionGrain = 1 << 16;

Buffer singles_for(std::int64_t count) { return {Place::Host, static_cast<std::size_t>(count) * sizeof(float)}; }

void widen_line(DType dtype, float* singles, const std::uint16_t* halves, std::int64_t count) {
  if (dtype == DType::BFloat) return void(std::transform(halves, halves + count, singles, widen_bfloat));
  host_loops()
      .primitive(Op::WidenHFloat, DType::UInt16, DType::SFloat)
      .with_repeated[0](singles, halves, nullptr, nullptr, count);
}

/// Points `matrices` at a dense copy in the result, which stays transposed or shared over the batch if they were.
Buffer widen_matrices(Tensor& matrices) {
  const Tensor halves = matrices;
  const int along = halves.strides[2] == 1 ? 2 : 1;
  const int across = 3 - along;
  const std::int64_t length = halves.shape[along];
  const std::int64_t lines = halves.shape[across];
  const bool shared = halves.strides[0] == 0;
  const std::int64_t all_lines = (shared ? 1 : halves.shape[0]) * lines;
  Buffer buffer = singles_for(all_lines * length);
  parallel_for(all_lines, kConversionGrain / length + 1, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t line = begin; line < end; ++line) {
      const std::int64_t start = line / lines * halves.strides[0] + line % lines * halves.strides[across];
      widen_line(halves.dtype, reinterpret_cast<float*>(buffer.data()) + line * length,
                 static_cast<const std::uint16_t*>(halves.data) + start, length);
    }
  });
  matrices.data = buffer.data();
  matrices.dtype = DType::SFloat;
  matrices.strides[0] = shared ? 0 : lines * length;
  matrices.strides[across] = length;
  return buffer;
}

void narrow_into(const Tensor& output, const float* singles) {
  const Op op = output.dtype == DType::HFloat ? Op::NarrowHFloat : Op::NarrowBFloat;
  const Loop narrow = host_loops().primitive(op, DType::SFloat, DType::UInt16).with_repeated[0];
  parallel_for(element_count(output.shape), kConversionGrain, [&](std::int64_t begin, std::int64_t end) {
    narrow(static_cast<std::uint16_t*>(output.data) + begin, singles + begin, nullptr, nullptr, end - begin);
  });
}

}  // namespace

void multiply_halves(const Call& call) {
  std::array inputs{call.inputs[0], call.inputs[1]};
  const std::array copies{widen_matrices(inputs[0]), widen_matrices(inputs[1])};
  Call single = call;
  single.inputs = inputs;
  if (!is_half(call.output.dtype)) return multiply_matrices(single);

  const Buffer product = singles_for(element_count(call.output.shape));
  single.output.data = product.data();
  single.output.dtype = DType::SFloat;
  multiply_matrices(single);
  narrow_into(call.output, reinterpret_cast<const float*>(product.data()));
}

}  // namespace fumo::cpu
