#include "engine/neural/convolution_call.hpp"

#include <format>

#include "engine/error.hpp"

namespace fumo::neural {
namespace {

// Strides and paddings share this many bits equally. The next one allows TF32.
constexpr int kFieldBits = 62;

int field_width(int rank) { return kFieldBits / (2 * rank); }

Tensor without_strides(const Tensor& tensor) { return {tensor.data, tensor.dtype, tensor.shape, {}}; }

}  // namespace

std::int64_t convolution_option(const Windows& windows, bool allow_tf32) {
  const int width = field_width(windows.rank());
  const std::int64_t largest = (std::int64_t{1} << width) - 1;
  std::int64_t option = allow_tf32 ? std::int64_t{1} << kFieldBits : 0;
  for (int axis = 0; axis < windows.rank(); ++axis) {
    if (std::max(windows.stride[axis], windows.pad[axis]) > largest) {
      fail(ErrorKind::Range,
           std::format("over {} axes, a convolution's stride and pad must be at most {}", windows.rank(), largest));
    }
    option |= (windows.pad[axis] << width | windows.stride[axis]) << (2 * width * axis);
  }
  return option;
}

ConvolutionCall::ConvolutionCall(const Call& call)
    : routine(call.routine),
      images(without_strides(routine == Routine::ConvolveToImages ? call.output : call.inputs[0])),
      filters(without_strides(routine == Routine::ConvolveToFilters ? call.output : call.inputs[1])),
      features(without_strides(
          routine == Routine::Convolve ? call.output : call.inputs[routine == Routine::ConvolveToImages ? 0 : 1])),
      windows{spatial_extents(filters.shape), {}, {}},
      allow_tf32(call.option >> kFieldBits != 0) {
  const int width = field_width(windows.size.size());
  const auto field = [&](int index) { return (call.option >> (width * index)) & ((std::int64_t{1} << width) - 1); };
  for (int axis = 0; axis < windows.size.size(); ++axis) {
    windows.stride.push_back(field(2 * axis));
    windows.pad.push_back(field(2 * axis + 1));
  }
}

void ConvolutionCall::raise_rank_to(int rank) {
  while (windows.rank() < rank) {
    for (Tensor* tensor : {&images, &filters, &features}) tensor->shape.insert(kLeadingAxes, 1);
    windows.size.insert(0, 1);
    windows.stride.insert(0, 1);
    windows.pad.insert(0, 0);
  }
}

}  // namespace fumo::neural
