# frozen_string_literal: true

require "tmpdir"
require_relative "neural_reference"

class ConvolutionTest < Minitest::Test
  include NeuralReference

  # The images' shape, the filters' shape, stride and pad.
  CASES = [
    [[2, 3, 7, 6], [4, 3, 3, 2], [2, 1], [1, 2]],
    [[2, 2, 11], [3, 2, 4], 3, 2],
    [[1, 2, 4, 5, 3], [2, 2, 2, 3, 2], [1, 2, 1], [1, 0, 1]],
    [[2, 8, 5, 5], [8, 8, 3, 3], 1, 1],
    [[3, 4, 5, 4], [2, 4, 1, 1], 1, 0],
    [[1, 1, 9, 8], [1, 1, 2, 2], 3, 0],
    [[2, 2, 2, 3], [3, 2, 4, 3], 1, [4, 0]]
  ].freeze

  # On the CPU these take several tiles, blocks of channels and partial sums, with a short one of each last.
  TILED_CASES = [
    [[2, 2, 23, 19], [3, 2, 3, 3], 1, 1],
    [[23, 131, 4, 4], [2, 131, 3, 3], 1, 1],
    [[1, 1, 16_999], [1, 1, 3], 2, 1]
  ].freeze

  def setup
    skip "cuDNN is not installed" unless Fumo::CUDA::CUDNN.available?
  end

  def check_case(type, x_shape, w_shape, stride, pad)
    windows = Windows.new(x_shape.drop(2), w_shape.drop(2), stride, pad)
    y_shape = [x_shape[0], w_shape[0], *windows.counts]
    x, w, gy = [x_shape, w_shape, y_shape].map { |shape| sample(type, *shape) }
    y, gx, gw = direct_convolution(x, w, gy, windows)
    steps = { stride: stride, pad: pad }
    assert_close y, x.conv(w, **steps), type, y_shape, "conv"
    assert_close gx, gy.conv_transpose(w, out_size: x_shape.drop(2), **steps), type, x_shape, "conv_transpose"
    assert_close gw, x.conv_grad_w(gy, w_shape, **steps), type, w_shape, "conv_grad_w"
  end

  TOLERANCES.each_key do |name|
    define_method(:"test_#{name.downcase}_matches_the_definition") do
      CASES.each { |example| check_case(Fumo.const_get(name), *example) }
    end
  end

  def test_large_shapes_match_the_definition
    TILED_CASES.each { |example| check_case(Fumo::SFloat, *example) }
  end

  def test_gradients_match_finite_differences
    CASES.first(3).each do |x_shape, w_shape, stride, pad|
      steps = { stride: stride, pad: pad }
      x, w = [x_shape, w_shape].map { |shape| sample(Fumo::DFloat, *shape) }
      gy = sample(Fumo::DFloat, *x.conv(w, **steps).shape)
      assert_gradient(gy.conv_transpose(w, out_size: x_shape.drop(2), **steps), x, gy) { |at| at.conv(w, **steps) }
      assert_gradient(x.conv_grad_w(gy, w_shape, **steps), w, gy) { |at| x.conv(at, **steps) }
    end
  end

  def test_every_namespace_has_the_methods_and_the_module
    NAMESPACES.each do |xm|
      x = xm::DFloat[[[1, 2, 3]]]
      w = xm::DFloat[[[1, 10]], [[2, 0]]]
      y = xm::CUDA::CUDNN.conv(x, w, b: xm::DFloat[100, 200])
      assert_close [121, 132, 202, 204], y, xm::DFloat, [1, 2, 2]
      gy = xm::DFloat[[[1, 0], [0, 1]]]
      assert_close [1, 10, 2, 0], xm::CUDA::Cudnn.conv_backward_data(gy, w, stride: 2), xm::DFloat, [1, 1, 4]
      assert_close [1, 2, 2, 3], x.conv_backward_filter(gy, w.shape), xm::DFloat, w.shape
    end
  end

  def test_views_and_given_outputs
    images = sample(Fumo::SFloat, 3, 1, 3, 5)
    w = sample(Fumo::SFloat, 2, 1, 2, 2)
    # One starts at an odd address, and one is not contiguous.
    [images[1..2, false], images.reverse(3)].each do |x|
      windows = Windows.new([3, 5], 2, 1, 0)
      y = sample(Fumo::SFloat, x.shape[0], 2, 2, 4)
      expected, = direct_convolution(x, w, y, windows)
      assert_same y, x.conv(w, y: y)
      assert_close expected, y, Fumo::SFloat, y.shape
    end
  end

  def test_a_later_write_does_not_reach_the_result
    x = stored(Fumo::SFloat.ones(1, 1, LARGE))
    y = x.conv(Fumo::SFloat[[[1, 1]]])
    x[0, 0, 0] = 5
    assert_in_delta 2, y[0, 0, 0].to_f, 1e-4
  end

  def test_halves_add_up_in_single_precision
    [Fumo::HFloat, Fumo::BFloat].each do |type|
      ones = type.cast([1] * 8192).reshape(1, 8192, 1, 1)
      assert_equal [8192], flat(ones.conv(ones)), type
    end
  end

  def test_single_precision_keeps_every_bit_unless_tf32_is_allowed
    source = <<~RUBY
      x = Fumo::SFloat.cast([1 + 2.0**-12] * 2048).reshape(2, 64, 4, 4)
      x.conv(Fumo::SFloat.cast([1] * 4096).reshape(64, 64, 1, 1)).to_a.flatten.uniq
    RUBY
    assert_equal [64 + 2.0**-6], in_child(source)
    assert_equal [64], in_child(source, env: { "FUMO_ALLOW_TF32" => "1" }) if stand_in?
  end

  def test_the_bits_do_not_depend_on_the_run_or_the_threads
    source = <<~RUBY
      random = Random.new(1)
      x, w = [[9, 8, 24, 24], [8, 8, 3, 3]].map do |shape|
        Fumo::SFloat.cast(Array.new(shape.inject(:*)) { random.rand }).reshape(*shape)
      end
      y = x.conv(w)
      [y, y.conv_transpose(w), x.conv_grad_w(y, w.shape)].map(&:to_binary)
    RUBY
    results = %w[1 3].map { |threads| in_child(source, env: { "FUMO_THREADS" => threads }) }
    assert_equal 1, results.uniq.size
  end

  def test_a_workspace_limit_that_nothing_fits_still_gives_the_answer
    source = "[Fumo::CUDA::CUDNN.max_workspace_size, Fumo::DFloat[[[1, 2]]].conv(Fumo::DFloat[[[3]]]).to_a]"
    assert_equal [1, [[[3, 6]]]], in_child(source, env: { "CUMO_CUDNN_MAX_WORKSPACE_SIZE" => "1" })
    assert_equal 1 << 30, Fumo::CUDA::CUDNN.max_workspace_size
  end

  def test_a_failure_of_cudnn_names_the_call_and_the_cause
    skip "only the stand-in fails on request" unless stand_in?
    x = Fumo::SFloat[[[1, 2]]]
    error = assert_raises(Fumo::CUDA::CUDNNError) { x.conv(x, stride: 30_000).to_a }
    assert_match(/conv of SFloat .*stride \[1, 30000\].*CUDNN_STATUS_NOT_SUPPORTED/, error.message)
    assert_equal [5], flat(x.conv(x))
  end

  def test_without_cudnn_only_convolutions_fail
    skip "the CPU needs no cuDNN" unless Fumo.backend == :cuda
    Dir.mktmpdir do |folder|
      File.symlink(File.read("/proc/self/maps")[%r{/\S+/libm[.-]\S+}], File.join(folder, "libcudnn.so.9"))
      available, message, pooled = in_child(<<~RUBY, env: { "LD_LIBRARY_PATH" => library_path_with(folder) })
        x = Fumo::SFloat[[[1, 2]]]
        message = begin; x.conv(x); rescue Fumo::CUDA::CUDNNError => e; e.message; end
        [Fumo::CUDA::CUDNN.available?, message, x.max_pool(2).to_a]
      RUBY
      assert_equal [false, [[[2]]]], [available, pooled]
      assert_match(/cuDNN is not available/, message)
    end
  end

  def library_path_with(folder) = [folder, ENV.fetch("LD_LIBRARY_PATH", nil)].compact.join(":")

  def test_empty_operands
    assert_equal [0, 2, 2], Fumo::SFloat.new(0, 1, 3).conv(Fumo::SFloat.ones(2, 1, 2)).shape
    assert_array [[[0, 0]]], Fumo::SFloat.new(0, 1, 3).conv_grad_w(Fumo::SFloat.new(0, 1, 2), [1, 1, 2])
  end

  def test_bad_arguments_raise_before_anything_is_launched
    s = Cumo::SFloat
    x = s.ones(2, 3, 5, 5)
    w = s.ones(4, 3, 2, 2)
    gy = s.ones(2, 4, 4, 4)
    mistakes = {
      TypeError => [-> { x.conv(Cumo::DFloat.ones(4, 3, 2, 2)) }, -> { x.conv(w.shape) }, -> { x.conv(w, b: 1) },
                    -> { x.conv(w, stride: 1.5) }, -> { x.conv(w, y: Cumo::HFloat.new(2, 4, 4, 4)) }],
      ArgumentError => [-> { x.conv(w, stride: [1, 0]) }, -> { x.conv(w, pad: -1) }, -> { x.conv(w, dilate: 2) },
                        -> { gy.conv_transpose(w, stride: 0) }, -> { x.conv_grad_w(gy, [4, 3, 0, 2]) }, -> { x.conv }],
      RangeError => [-> { x.conv(w, stride: 2**15) }, -> { x.conv(w, pad: 2**40) }],
      RuntimeError => [-> { x.conv(s.ones(4, 3, 6, 2)) }, -> { gy.conv_transpose(w, out_size: [5, 6]) },
                       -> { gy.conv_transpose(w, pad: 3) }, -> { x.conv(w, y: s.new(2, 4, 4, 4).freeze) }],
      Cumo::NArray::ShapeError => [
        -> { x.conv(s.ones(4, 2, 2, 2)) }, -> { x.conv(s.ones(4, 3, 2)) }, -> { s.ones(2, 3).conv(s.ones(4, 3)) },
        -> { s.ones([1] * 6).conv(s.ones([1] * 6)) }, -> { x.conv(w, pad: [1]) }, -> { x.conv(w, b: s.ones(3)) },
        -> { x.conv(w, y: s.new(2, 4, 16)) }, -> { x.conv(w, y: gy.transpose(0, 1, 3, 2)) }, -> { x.conv_transpose(w) },
        -> { x.conv_grad_w(gy, [4, 3, 3, 2]) }, -> { x.conv_grad_w(gy, [5, 3, 2, 2]) }, -> { x.conv_grad_w(gy, [4, 3]) }
      ],
      NoMethodError => [-> { Cumo::Int32.ones(1, 1, 2).conv(w) }]
    }
    assert_launches(0) do
      mistakes.each { |error, calls| calls.each { |call| assert_raises(error, call.inspect, &call) } }
    end
  end
end
