# frozen_string_literal: true

module Fumo
  module CUDA
    # Convolution, pooling and batch normalisation as functions: CUDNN.conv(x, w) is x.conv(w).
    module CUDNN
      CUDNN_POOLING_MAX = 0
      CUDNN_POOLING_AVERAGE_COUNT_INCLUDE_PADDING = 1
      CUDNN_POOLING_AVERAGE_COUNT_EXCLUDE_PADDING = 2
      CUDNN_POOLING_MAX_DETERMINISTIC = 3

      class << self
        # Whether convolutions work: always on the CPU, and on a GPU where cuDNN loads.
        def available? = Native.convolves?

        # The bytes of scratch memory within which cuDNN's algorithms are chosen.
        def max_workspace_size = Native.cudnn_workspace

        def conv(x, *args, **options) = x.conv(*args, **options)
        def conv_transpose(x, *args, **options) = x.conv_transpose(*args, **options)
        def conv_grad_w(x, *args, **options) = x.conv_grad_w(*args, **options)
        def batch_norm(x, *args, **options) = x.batch_norm(*args, **options)
        def batch_norm_backward(x, *args, **options) = x.batch_norm_backward(*args, **options)
        def fixed_batch_norm(x, *args, **options) = x.fixed_batch_norm(*args, **options)
        def max_pool(x, *args, **options) = x.max_pool(*args, **options)
        def max_pool_backward(x, *args, **options) = x.max_pool_backward(*args, **options)
        def avg_pool(x, *args, **options) = x.avg_pool(*args, **options)
        def avg_pool_backward(x, *args, **options) = x.avg_pool_backward(*args, **options)

        alias conv_backward_data conv_transpose
        alias conv_backward_filter conv_grad_w
      end
    end

    Cudnn = CUDNN
  end
end
