# frozen_string_literal: true

require_relative "neural_reference"

class BatchNormTest < Minitest::Test
  include NeuralReference

  # The dtype, its parameters' dtype, the shape and the axes.
  CASES = [
    [:DFloat, :DFloat, [4, 3, 5, 2], [0, 2, 3]],
    [:SFloat, :SFloat, [6, 5], [0]],
    [:HFloat, :SFloat, [3, 2, 7], [0, 2]],
    [:BFloat, :SFloat, [2, 3, 2, 3, 2], [0, 2, 3, 4]],
    [:SFloat, :SFloat, [5, 2, 3, 2], [0]],
    [:SFloat, :SFloat, [5, 4, 20, 21], [0, 2, 3]]
  ].freeze
  EPS = 2e-5

  def each_case
    affordable(CASES).each do |name, parameter_name, shape, axis|
      groups = batch_groups(shape, axis)
      gamma, beta = Array.new(2) { sample(Fumo.const_get(parameter_name), groups.size) }
      yield sample(Fumo.const_get(name), *shape), gamma, beta, axis, groups
    end
  end

  def test_training_matches_the_definition
    each_case do |x, gamma, beta, axis, groups|
      means, variances = direct_statistics(x, groups)
      kept = %i[running_mean running_var mean inv_std].to_h { |name| [name, sample(gamma.class, gamma.size)] }
      count = groups.first.size
      expected = [flat(kept[:running_mean]).zip(means).map { |old, mean| 0.75 * old + 0.25 * mean },
                  flat(kept[:running_var]).zip(variances).map { |old, var| 0.75 * old + var * count / (count - 1) / 4 },
                  means, variances.map { |variance| (variance + 0.01)**-0.5 }]
      y = x.batch_norm(gamma, beta, axis: axis, decay: 0.75, eps: 0.01, **kept)
      Fumo.eval(y, *kept.values)
      assert_close direct_normalisation(x, groups, [flat(gamma), flat(beta), means, variances], 0.01), y, x.class,
                   x.shape
      kept.zip(expected) { |(name, actual), values| assert_close values, actual, gamma.class, gamma.shape, name }
    end
  end

  def test_fixed_statistics_match_the_definition
    each_case do |x, gamma, beta, axis, groups|
      parameters = [gamma, beta, sample(gamma.class, gamma.size), sample(gamma.class, gamma.size, range: 0.001..2.0)]
      expected = direct_normalisation(x, groups, parameters.map { |array| flat(array) }, EPS)
      assert_close expected, x.fixed_batch_norm(*parameters, axis: axis), x.class, x.shape
    end
  end

  def test_gradients_match_finite_differences
    each_case do |given, gamma, beta, axis, groups|
      gy = sample(given.class, *given.shape)
      x, gamma, beta, weights = [given, gamma, beta, gy].map { |array| Fumo::DFloat.cast(array) }
      reference = lambda do |*arrays|
        direct_normalisation(arrays[0], groups, [flat(arrays[1]), flat(arrays[2]),
                                                 *direct_statistics(arrays[0], groups)], EPS)
      end
      gx, ggamma, gbeta = stored(*x.batch_norm_backward(gamma, weights, axis: axis))
      assert_gradient(gx, x, weights) { |at| reference.call(at, gamma, beta) }
      assert_gradient(ggamma, gamma, weights) { |at| reference.call(x, at, beta) }
      assert_gradient(gbeta, beta, weights) { |at| reference.call(x, gamma, at) }
      check_with_saved_statistics(given, gamma, gy, axis, [gx, ggamma, gbeta]) unless stand_in?
    end
  end

  def check_with_saved_statistics(x, gamma, gy, axis, expected)
    type = x.is_a?(Fumo::DFloat) ? Fumo::DFloat : Fumo::SFloat
    gamma = type.cast(gamma)
    saved = { mean: type.new(gamma.size), inv_std: type.new(gamma.size) }
    x.batch_norm(gamma, gamma, axis: axis, **saved)
    x.batch_norm_backward(gamma, gy, axis: axis, **saved).zip(expected, [x.class, type, type]) do |got, wanted, klass|
      assert_close flat(wanted), got, klass, wanted.shape
    end
  end

  def test_data_far_from_zero_keep_their_variance
    skip "too many kernels" if stand_in?
    x = Numo::SFloat[[10_001], [9999]]
    assert_array [[1], [-1]], x.batch_norm(Numo::SFloat[1], Numo::SFloat[0], eps: 0)
  end

  def test_given_outputs_and_running_statistics_without_values
    skip "too many kernels" if stand_in?
    d = Cumo::DFloat
    x = d[[1], [3]]
    running = { running_mean: d.new(1, 1), running_var: d.new(1) }
    assert_same x, Cumo::CUDA::CUDNN.batch_norm(x, d[2], d[10], eps: 0, decay: 0.5, y: x, **running)
    assert_equal [[[8], [12]], [[1]], [1]], [x, *running.values].map(&:to_a)
    outputs = { gx: d.new(2, 1), ggamma: d.new(1), gbeta: d.new(1) }
    x.batch_norm_backward(d[2], d[[1], [4]], eps: 0, **outputs).zip(outputs.values) { |a, b| assert_same b, a }
    assert_equal [[[0], [0]], [3], [5]], outputs.values.map(&:to_a)
  end

  def test_bad_arguments_raise_before_anything_is_launched_or_written
    s = Cumo::SFloat
    x = s.ones(2, 3, 4)
    p = s.ones(3)
    running = s[1, 2, 3]
    train = ->(**options) { x.batch_norm(p, p, axis: [0, 2], running_mean: running, **options) }
    mistakes = {
      TypeError => [{ axis: 0 }, { mean: Cumo::DFloat.new(3) }, { eps: "small" }, { y: [] }],
      ArgumentError => [[2, 0], [0, 0], [0, 3], [-1], []].map { |axis| { axis: axis } } + [{ eps: -1 }],
      RuntimeError => [{ running_var: s.ones(3, 2)[true, 0] }, { inv_std: s.ones(3).freeze }],
      Cumo::NArray::ShapeError => [{ axis: [0] }, { mean: s.new(4) }, { y: s.new(24) }]
    }
    assert_launches(0) do
      mistakes.each { |error, list| list.each { |options| assert_raises(error, options.keys) { train[**options] } } }
      assert_raises(Cumo::NArray::ShapeError) { x.batch_norm_backward(p, p, axis: [0, 2]) }
      assert_raises(Cumo::NArray::ShapeError) { x.fixed_batch_norm(p, p, p, x, axis: [0, 2]) }
      error = assert_raises(TypeError) { Cumo::HFloat.ones(2, 3).batch_norm(Cumo::HFloat.ones(3), p) }
      assert_equal "gamma must be Cumo::SFloat, not Cumo::HFloat", error.message
    end
    assert_array [1, 2, 3], running
  end
end
