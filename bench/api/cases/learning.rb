# frozen_string_literal: true

# The methods for neural networks, which Numo lacks.
module ApiBench
  timed(:float, "gemm") { |x| x.a.gemm(x.tall) }
  timed(:float, "softmax logsumexp") { |x, name| x.a.send(name, axis: 1) }
  timed(:float, "layer_norm") { |x| x.a.layer_norm(x.weights, x.weights) }
  timed(:float, "rms_norm") { |x| x.a.rms_norm(x.weights) }
  timed(:float, "quantize_symmetric") { |x| x.a.quantize_symmetric }
  timed(:float, "gelu gelu_tanh silu sigmoid softplus", on: :math) { |x, name| x.xm::NMath.send(name, x.a) }

  timed(:float, "select", "of arrays", on: :class) { |x| x.type.select(x.mask, x.a, x.b) }
  timed(:float, "top_k") { |x| x.a.top_k([x.columns, 5].min, axis: 1) }
  timed(:float, "take_along_axis") { |x| x.a.take_along_axis(x.places, axis: 1) }
  timed(:float, "scatter_add") { |x| x.target.scatter_add(x.places, x.b, axis: 1) }

  timed(:float, "conv conv_transpose conv_backward_data") { |x, name| x.image.send(name, x.filter, pad: 1) }
  timed(:float, "conv_grad_w conv_backward_filter") { |x, name| x.image.send(name, x.image, x.filter.shape, pad: 1) }
  timed(:float, "max_pool avg_pool") { |x, name| x.image.send(name, 2, pad: 1) }
  timed(:float, "max_pool_backward avg_pool_backward") { |x, name| x.image.send(name, x.pooled, x.pooled, 2, pad: 1) }
  timed(:float, "pooling_forward") { |x| x.image.pooling_forward(x.xm::CUDA::CUDNN::CUDNN_POOLING_MAX, 2, pad: 1) }
  timed(:float, "pooling_backward") do |x|
    x.image.pooling_backward(x.xm::CUDA::CUDNN::CUDNN_POOLING_MAX, x.pooled, x.pooled, 2, pad: 1)
  end
  timed(:float, "batch_norm") { |x| x.a.batch_norm(x.weights, x.weights) }
  timed(:float, "fixed_batch_norm") { |x| x.a.fixed_batch_norm(x.weights, x.weights, x.weights, x.weights) }
  timed(:float, "batch_norm_backward") { |x| x.a.batch_norm_backward(x.weights, x.b) }
end
