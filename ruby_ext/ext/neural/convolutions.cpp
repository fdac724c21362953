// conv, conv_transpose and conv_grad_w.
#include "runtime/convolutions.hpp"

#include "engine/neural/convolution.hpp"
#include "ruby_ext/ext/neural/arguments.hpp"
#include "ruby_ext/ext/neural/neural.hpp"

namespace fumo::ruby {
namespace {

neural::Steps to_steps(const Array& x, VALUE stride, VALUE pad) {
  const int rank = neural::spatial_rank(x.shape);
  return {per_axis("stride", stride, Dims(rank, 1)), per_axis("pad", pad, Dims(rank, 0))};
}

VALUE deliver_convolution(VALUE self, Array result, VALUE bias, const char* name, VALUE given) {
  if (bias != Qnil) result = neural::add_bias(result, array_argument(self, "b", bias, result.dtype));
  // A missing library is reported from this line, and not from whichever one reads the result.
  require_convolutions();
  return Output(self, name, given, std::move(result)).deliver();
}

VALUE conv_method(VALUE self, Args args) {
  static const auto kNames = symbols("b", "stride", "pad", "y");
  const auto [b, stride, pad, y] = keywords_after(args, 1, kNames);
  const Array x = array_of(self);
  const Array w = array_argument(self, "w", args[0], x.dtype);
  return deliver_convolution(self, neural::convolve(x, w, to_steps(x, stride, pad)), b, "y", y);
}

VALUE conv_transpose_method(VALUE self, Args args) {
  static const auto kNames = symbols("b", "stride", "pad", "out_size", "y");
  const auto [b, stride, pad, out_size, y] = keywords_after(args, 1, kNames);
  const Array x = array_of(self);
  const Array w = array_argument(self, "w", args[0], x.dtype);
  const neural::Steps steps = to_steps(x, stride, pad);
  std::optional<Dims> extents;
  if (out_size != Qnil) extents = integer_list("out_size", out_size, steps.stride.size());
  return deliver_convolution(self, neural::convolve_to_images(x, w, steps, extents), b, "y", y);
}

VALUE conv_grad_w_method(VALUE self, Args args) {
  static const auto kNames = symbols("stride", "pad", "gw");
  const auto [stride, pad, gw] = keywords_after(args, 2, kNames);
  const Array x = array_of(self);
  const Array gy = array_argument(self, "gy", args[0], x.dtype);
  const neural::Steps steps = to_steps(x, stride, pad);
  const Dims shape = integer_list("w_shape", args[1], x.rank());
  return deliver_convolution(self, neural::convolve_to_filters(x, gy, steps, shape), Qnil, "gw", gw);
}

}  // namespace

void define_convolutions(Namespace& space) {
  define_methods(space, {{kFloats, "conv", method<conv_method>()},
                         {kFloats, "conv_transpose conv_backward_data", method<conv_transpose_method>()},
                         {kFloats, "conv_grad_w conv_backward_filter", method<conv_grad_w_method>()}});
}

}  // namespace fumo::ruby
