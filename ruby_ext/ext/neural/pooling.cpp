// max_pool, avg_pool and pooling_forward, and their backward forms.
#include "engine/neural/pooling.hpp"

#include <format>

#include "ruby_ext/ext/neural/arguments.hpp"
#include "ruby_ext/ext/neural/neural.hpp"
#include "ruby_ext/ext/numbers.hpp"

namespace fumo::ruby {
namespace {

using neural::Pooling;

/// By cuDNN's numbers, which CUDA::CUDNN names.
constexpr std::array kPoolingModes{Pooling::Max, Pooling::MeanWithPadding, Pooling::Mean, Pooling::Max};

/// How a method learns what to compute.
enum class PoolingForm : std::uint8_t { Max, ByPadValue, ByMode };

Pooling pooling_for_mode(VALUE mode) {
  const int number = to_int32(mode);
  if (number < 0 || number >= std::ssize(kPoolingModes)) {
    fail(ErrorKind::Argument, std::format("mode {} is none of the CUDNN_POOLING constants", number));
  }
  return kPoolingModes[number];
}

Pooling pooling_for_pad_value(VALUE value) {
  if (value == Qnil) return Pooling::Mean;
  if (send(value, "==", {INT2FIX(0)}) != Qtrue) fail(ErrorKind::Runtime, "pad_value is not supported unless 0 or nil");
  return Pooling::MeanWithPadding;
}

/// `[mode,] *arrays, kernel_size, stride:, pad:, [pad_value:,]` and the output's keyword.
struct PoolingArguments {
  PoolingArguments(VALUE self, Args args, PoolingForm form, std::size_t array_count, const std::array<VALUE, 4>& names)
      : x(array_of(self)) {
    std::array<VALUE, 4> values{};
    take_keywords(args, std::span(names).first(form == PoolingForm::ByPadValue ? 4 : 3), values);
    const auto [stride, pad, given, pad_value] = values;
    const std::size_t first = form == PoolingForm::ByMode ? 1 : 0;
    check_arity(args, first + array_count + 1, first + array_count + 1);
    if (form == PoolingForm::ByMode) kind = pooling_for_mode(args[0]);
    if (form == PoolingForm::ByPadValue) kind = pooling_for_pad_value(pad_value);
    const Dims zeros(neural::spatial_rank(x.shape));
    windows.size = per_axis("kernel_size", args.back(), zeros);
    windows.stride = per_axis("stride", stride, windows.size);
    windows.pad = per_axis("pad", pad, zeros);
    arrays = args.subspan(first, array_count);
    output = given;
  }

  Array x;
  Pooling kind = Pooling::Max;
  neural::Windows windows;
  Args arrays;
  VALUE output;
};

template <PoolingForm Form>
VALUE pool_method(VALUE self, Args args) {
  static const auto kNames = symbols("stride", "pad", "y", "pad_value");
  const PoolingArguments given(self, args, Form, 0, kNames);
  return Output(self, "y", given.output, neural::pool(given.kind, given.x, given.windows)).deliver();
}

template <PoolingForm Form>
VALUE pool_backward_method(VALUE self, Args args) {
  static const auto kNames = symbols("stride", "pad", "gx", "pad_value");
  const PoolingArguments given(self, args, Form, 2, kNames);
  const Dims shape = neural::pooled_shape(given.x.shape, given.windows);
  // As in cuDNN, the maxima are found again, so `y` has only to fit.
  require_shape("y", array_argument(self, "y", given.arrays[0], given.x.dtype), shape);
  const Array gy = array_argument(self, "gy", given.arrays[1], given.x.dtype);
  require_shape("gy", gy, shape);
  return Output(self, "gx", given.output, neural::pool_gradient(given.kind, given.x, gy, given.windows)).deliver();
}

}  // namespace

void define_pooling(Namespace& space) {
  using enum PoolingForm;
  define_methods(space, {{kFloats, "max_pool", method<pool_method<Max>>()},
                         {kFloats, "avg_pool", method<pool_method<ByPadValue>>()},
                         {kFloats, "pooling_forward", method<pool_method<ByMode>>()},
                         {kFloats, "max_pool_backward", method<pool_backward_method<Max>>()},
                         {kFloats, "avg_pool_backward", method<pool_backward_method<ByPadValue>>()},
                         {kFloats, "pooling_backward", method<pool_backward_method<ByMode>>()}});
}

}  // namespace fumo::ruby
