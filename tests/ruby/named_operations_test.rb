# frozen_string_literal: true

require_relative "test_helper"

# softmax, the normalisations and the activations, against their definitions in Ruby's doubles.
class NamedOperationsTest < Minitest::Test
  F = Fumo::SFloat
  NAN = Float::NAN
  INF = Float::INFINITY
  STAND_IN = ENV.key?("CUDA_STAND_IN")
  # The stand-in is slow to build a kernel, so it takes a few of the cases.
  TYPES = STAND_IN ? [Fumo::HFloat] : [Fumo::HFloat, Fumo::BFloat, F, Fumo::DFloat]
  SHAPES = STAND_IN ? [[20, 300]] : [[7, 1], [600, 8], [20, 300], [1, 33_001]]

  ACTIVATIONS = {
    gelu: ->(x) { x * Math.erfc(-x / Math.sqrt(2)) / 2 },
    gelu_tanh: ->(x) { x * (1 + Math.tanh(Math.sqrt(2 / Math::PI) * (x + 0.044715 * x**3))) / 2 },
    silu: ->(x) { x / (1 + Math.exp(-x)) },
    sigmoid: ->(x) { 1 / (1 + Math.exp(-x)) },
    softplus: ->(x) { [x, 0].max + Math.log(1 + Math.exp(-x.abs)) }
  }.freeze

  def noise(type, *shape, spread: 4)
    random = Random.new(shape.sum)
    stored(type.cast(Array.new(shape.inject(:*)) { random.rand(-1.0..1.0) * spread }).reshape(*shape))
  end

  # A half may be off by its one rounding. Errors count against `floor` where the value is less.
  def assert_close(expected, actual, floor: 1)
    tolerance = actual.class::EPSILON * (actual.class::ELEMENT_BYTE_SIZE == 2 ? 0.51 : 16)
    pairs = expected.flatten.zip(actual.to_a.flatten)
    wrong = pairs.reject { |want, got| (want - got).abs <= tolerance * [want.abs, floor].max }
    assert_empty wrong.first(3), "#{actual.class} #{actual.shape}"
  end

  def each_matrix
    TYPES.product(SHAPES) do |type, shape|
      yield noise(type, *shape), noise(type, shape.last, spread: 1)
    end
  end

  def mean(values) = values.sum / values.size
  def unit_rms(row, eps) = Math.sqrt(mean(row.map(&:abs2)) + eps).then { |rms| row.map { |v| v / rms } }
  def skip_stand_in = STAND_IN && skip("too many kernels for the stand-in")

  def softmax(row)
    weights = row.map { |v| Math.exp(v) }
    weights.sum.then { |total| weights.map { |weight| weight / total } }
  end

  def test_softmax
    each_matrix { |x, _| assert_close x.to_a.map { |row| softmax(row) }, x.softmax, floor: x.class::MIN }
  end

  def test_layer_norm
    each_matrix do |x, gamma|
      beta = gamma.reverse
      expected = x.to_a.map do |row|
        centre = mean(row)
        unit_rms(row.map { |v| v - centre }, 1e-5).zip(gamma.to_a, beta.to_a).map { |v, g, b| v * g + b }
      end
      assert_close expected, x.layer_norm(gamma, beta)
    end
  end

  def test_rms_norm
    each_matrix do |x, gamma|
      expected = x.to_a.map { |row| unit_rms(row, 0.5).zip(gamma.to_a).map { |v, g| v * g } }
      assert_close expected, x.rms_norm(gamma, eps: 0.5)
    end
  end

  def test_logsumexp
    each_matrix { |x, _| assert_close x.to_a.map { |row| Math.log(row.sum { |v| Math.exp(v) }) }, x.logsumexp(axis: 1) }
  end

  def test_activations
    TYPES.each do |type|
      x = noise(type, 500, spread: 12)
      results = stored(*ACTIVATIONS.keys.map { |name| Fumo::NMath.public_send(name, x) })
      ACTIVATIONS.values.zip(results) { |function, result| assert_close x.to_a.map(&function), result }
    end
  end

  def test_they_fuse_with_their_neighbours
    x = noise(F, 40, 300)
    gain = noise(F, 300)
    result = Fumo::NMath.gelu((x + gain).layer_norm(gain, gain)).softmax * 2
    assert_equal [1, x.byte_size], stats_during { Fumo.eval(result) }.values_at(:launches, :bytes_stored)
    assert_in_delta 2, result.to_a.last.sum, 1e-5
  end

  def test_quantize_symmetric
    x = Fumo::HFloat[[254, -5, 3, 1], [0, 0, -0.0, 0], [1, INF, 2, 3], [INF, NAN, 1, 2]]
    levels, scales = stored(*x.quantize_symmetric)
    assert_array [[127, -3, 2, 1], *[[0] * 4] * 3], levels, Fumo::Int8
    assert_equal [F, %w[2.0 0.0 Infinity NaN]], [scales.class, scales.to_a.map(&:to_s)]
  end

  def test_a_subnormal_scale_does_not_wrap_a_level
    skip_stand_in
    levels, scale = Fumo::DFloat[190 * 2.0**-1074, -190 * 2.0**-1074].quantize_symmetric
    assert_equal [[127, -127], []], [levels.to_a, scale.shape]
  end

  def test_extreme_values
    skip_stand_in
    assert_array [[0, 0.5, 0.5], [0, 0, 1]], F[[-INF, 1000, 1000], [-1000, 0, 1000]].softmax
    assert F[[-INF, -INF], [1, NAN], [INF, 1]].softmax.isnan.all?
    assert_array [1000, -INF, INF], F[[1000, -INF], [-INF, -INF], [INF, 1]].logsumexp(1)
    assert_equal 3, F[3, NAN].logsumexp(nan: true).to_f
    assert_array [-1, 1], Fumo::HFloat[-3000, 3000].layer_norm(Fumo::HFloat[1, 1], Fumo::HFloat[0, 0])
    assert_array [100, 0], Fumo::NMath.softplus(F[100, -100])
    assert_in_epsilon Math.exp(-95), Fumo::NMath.sigmoid(F[-95]).to_a[0], 1e-3
    assert_array [1, 0], Fumo::NMath.sigmoid(F[INF, -INF])
  end

  def test_other_axes_and_empty_arrays
    skip_stand_in
    x = noise(F, 5, 3)
    assert_close x.to_a.transpose.map { |column| softmax(column) }.transpose, x.softmax(axis: 0)
    assert_equal [1, 3], x.logsumexp(axis: 0, keepdims: true).shape
    [[0, 3], [2, 0]].each do |shape|
      empty = F.zeros(*shape)
      gamma = F.ones(shape.last)
      results = [empty.softmax, empty.layer_norm(gamma, gamma), empty.rms_norm(gamma), empty.quantize_symmetric.first]
      assert_equal [shape], results.map(&:shape).uniq
    end
  end

  def test_bad_arguments_raise_at_the_call
    NAMESPACES.each do |xm|
      x = xm::SFloat.ones(2, 3)
      gamma = xm::SFloat.ones(3)
      assert_raises(xm::NArray::ShapeError) { xm::SFloat.cast(1).softmax }
      assert_raises(xm::NArray::DimensionError) { x.softmax(axis: 2) }
      assert_raises(xm::NArray::ShapeError) { x.layer_norm(gamma, xm::SFloat.ones(1, 3)) }
      assert_raises(xm::NArray::ShapeError) { x.rms_norm(xm::SFloat.ones(2)) }
      error = assert_raises(TypeError) { x.rms_norm(xm::DFloat.ones(3)) }
      assert_equal "gamma must be #{xm}::SFloat, not #{xm}::DFloat", error.message
      assert_raises(ArgumentError) { x.layer_norm(gamma) }
      assert_raises(NoMethodError) { xm::NMath.gelu(xm::SComplex[1]) }
    end
  end
end
