# frozen_string_literal: true

require_relative "neural_reference"

class PoolingTest < Minitest::Test
  include NeuralReference

  # The dtype, the images' shape, the kernel size, stride and pad.
  CASES = [
    [:DFloat, [2, 3, 7, 6], [3, 2], [2, 1], [1, 0]],
    [:SFloat, [2, 3, 6, 7], 2, 2, 0],
    [:HFloat, [2, 2, 11], 4, 3, 2],
    [:BFloat, [1, 2, 4, 5, 3], [2, 3, 2], [1, 2, 1], [1, 0, 1]],
    [:SFloat, [2, 2, 9, 8], 2, 3, 1],
    [:SFloat, [3, 2, 7, 7], 7, 1, 0],
    [:SFloat, [1, 2, 8, 9], 7, 1, 3],
    [:DFloat, [2, 1, 1, 1], 3, 1, 2],
    [:SFloat, [2, 5, 29, 31], 3, 2, 1]
  ].freeze

  def check_cases(method, cases, **options)
    cases.each do |name, shape, size, stride, pad|
      type = Fumo.const_get(name)
      windows = Windows.new(shape.drop(2), size, stride, pad)
      x = sample(type, *shape)
      gy = sample(type, *shape.first(2), *windows.counts)
      y, gx = direct_pooling(x, gy, windows) { |values| yield values, windows.taps }
      pooled = x.public_send(method, size, stride: stride, pad: pad, **options)
      assert_close y, pooled, type, gy.shape, "forward"
      gradient = x.public_send(:"#{method}_backward", pooled, gy, size, stride: stride, pad: pad, **options)
      assert_close gx, gradient, type, shape, "backward"
    end
  end

  def test_max_pool_matches_the_definition
    check_cases(:max_pool, affordable(CASES)) do |values|
      values.each_index.map { |index| index == values.index(values.max) ? 1 : 0 }
    end
  end

  def test_avg_pool_leaves_the_padding_out
    check_cases(:avg_pool, affordable(CASES.rotate(2))) { |values| [1.0 / values.size] * values.size }
  end

  def test_avg_pool_can_count_the_padding
    skip "its kernels are those of the other means" if stand_in?
    check_cases(:avg_pool, CASES, pad_value: 0) { |values, taps| [1.0 / taps] * values.size }
  end

  def test_gradients_match_finite_differences
    _, shape, size, stride, pad = CASES.first
    x = sample(Fumo::DFloat, *shape)
    affordable([0, 1, 2, 3]).each do |mode|
      forward = ->(at) { at.pooling_forward(mode, size, stride: stride, pad: pad) }
      y = forward.call(x)
      gy = sample(Fumo::DFloat, *y.shape)
      assert_gradient(x.pooling_backward(mode, y, gy, size, stride: stride, pad: pad), x, gy, &forward)
    end
  end

  def test_ties_infinities_and_nan
    skip "too many kernels" if stand_in?
    low = -Float::INFINITY
    x = Numo::SFloat[[[low, 2, 2, Float::NAN, -3, low, low]]]
    y = x.max_pool(2, pad: 1)
    assert_array [[[low, 2, -3, low]]], y
    assert_array [[[1, 2, 0, 0, 3, low, 0]]], x.max_pool_backward(y, Numo::SFloat[[[1, 2, 3, low]]], 2, pad: 1)
    assert_predicate Numo::SFloat[[[Float::NAN]]].max_pool(2, pad: 1)[0], :nan?
  end

  def test_the_module_its_modes_views_and_given_outputs
    skip "too many kernels" if stand_in?
    cudnn = Cumo::CUDA::CUDNN
    x = Cumo::DFloat[[[6, 4, 2]]].reverse(2)
    modes = %i[MAX MAX_DETERMINISTIC AVERAGE_COUNT_INCLUDE_PADDING AVERAGE_COUNT_EXCLUDE_PADDING]
    results = modes.map { |name| flat(x.pooling_forward(cudnn.const_get(:"CUDNN_POOLING_#{name}"), 2, pad: 1)) }
    assert_equal [[2, 6], [2, 6], [1, 5], [2, 5]], results
    y = Cumo::DFloat.new(1, 1, 2)
    gx = Cumo::DFloat.new(1, 1, 3)
    assert_same y, cudnn.avg_pool(x, 2, stride: 1, y: y)
    assert_same gx, cudnn.avg_pool_backward(x, y, y, 2, stride: 1, gx: gx)
    assert_equal [[3, 5], [1.5, 4, 2.5]], [flat(y), flat(gx)]
    assert_equal [0, 2, 2], Cumo::SFloat.new(0, 2, 4).max_pool(2).shape
  end

  def test_pooling_fuses_with_its_neighbours_and_stores_only_its_result
    skip "too many kernels" if stand_in?
    x = stored(Fumo::SFloat.new(4, 8, 64, 64).rand(-1, 1))
    stats = stats_during { stored(x.clip(0, nil).max_pool(3, stride: 2, pad: 1) * 2) }
    assert_equal [1, x.byte_size / 4], stats.values_at(:launches, :bytes_stored)
  end

  def test_bad_arguments_raise_before_anything_is_launched
    s = Cumo::SFloat
    x = s.ones(2, 3, 4, 4)
    y = s.ones(2, 3, 2, 2)
    mistakes = {
      TypeError => [-> { x.max_pool("2") }, -> { x.max_pool_backward(y, Cumo::DFloat.ones(2, 3, 2, 2), 2) }],
      ArgumentError => [-> { x.max_pool(0) }, -> { x.avg_pool(2, stride: [1, 0]) }, -> { x.max_pool(2, pad: 2) },
                        -> { x.pooling_forward(4, 2) }, -> { x.max_pool(2, pad_value: 0) }, -> { x.max_pool }],
      RuntimeError => [-> { x.max_pool(5) }, -> { x.avg_pool(2, pad_value: 1) }],
      Cumo::NArray::ShapeError => [
        -> { x.max_pool([2]) }, -> { s.ones(4, 4).max_pool(2) }, -> { x.max_pool(2, y: x) },
        -> { x.max_pool_backward(x, y, 2) }, -> { x.avg_pool_backward(y, x, 2) },
        -> { x.max_pool_backward(y, y, 2, gx: y) }, -> { s.new(1, 1, 0).max_pool(2, pad: 1) }
      ]
    }
    assert_launches(0) do
      mistakes.each { |error, calls| calls.each { |call| assert_raises(error, call.inspect, &call) } }
    end
  end
end
