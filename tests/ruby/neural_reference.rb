# frozen_string_literal: true

require_relative "test_helper"

# Convolution, pooling and batch normalisation by their definitions, in Ruby's doubles, on flat Arrays.
module NeuralReference
  # Of the largest expected magnitude. Halves are rounded once, at the end.
  TOLERANCES = { DFloat: 1e-11, SFloat: 5e-5, HFloat: 2.0**-9, BFloat: 2.0**-6 }.freeze

  # Windows over the spatial axes, each as its [tap, element] pairs outside the padding.
  class Windows
    attr_reader :counts, :all, :taps, :plane

    def initialize(extents, size, stride, pad)
      size, stride, pad = [size, stride, pad].map { |value| value.is_a?(Array) ? value : [value] * extents.size }
      @counts = extents.zip(size, stride, pad).map { |extent, k, s, p| (extent + 2 * p - k) / s + 1 }
      @taps = size.inject(:*)
      @plane = extents.inject(:*)
      @all = points(counts).map do |window|
        points(size).each_with_index.filter_map do |tap, index|
          element = position(window.zip(tap, stride, pad).map { |w, t, s, p| w * s + t - p }, extents)
          [index, element] if element
        end
      end
    end

    private

    def points(extents) = [*0...extents[0]].product(*extents.drop(1).map { |extent| [*0...extent] })

    def position(point, extents)
      point.zip(extents).inject(0) { |sum, (at, extent)| sum * extent + at if sum && at.between?(0, extent - 1) }
    end
  end

  def stand_in? = ENV.key?("CUDA_STAND_IN")

  # Fewer of `cases` in the passes that compile every kernel.
  def affordable(cases)
    return cases.first(1) if stand_in?

    ENV["FUMO_JIT"] == "always" ? cases.first(3) : cases
  end

  def random = @random ||= Random.new(4)

  def sample(type, *shape, range: -1.0..1.0)
    type.cast(Array.new(shape.inject(:*)) { random.rand(range) }).reshape(*shape)
  end

  def flat(array) = array.to_a.flatten

  def assert_close(expected, actual, type, shape, message = nil)
    assert_equal [type, shape], [actual.class, actual.shape], message
    errors = expected.zip(flat(actual)).map { |a, b| (a - b).abs }
    bound = TOLERANCES.fetch(type.name[/\w+\z/].to_sym) * expected.map(&:abs).max
    worst = errors.index { |error| !(error <= bound) } # rubocop:disable Style/InverseMethods
    assert_nil worst, -> { "#{message} #{type}#{shape}: expected #{expected[worst]}, got #{flat(actual)[worst]}" }
  end

  # Checks `gradient` of the sum of `weights` times the block's result, along a random direction from `point`.
  def assert_gradient(gradient, point, weights, step: 1e-6)
    direction = Array.new(point.size) { random.rand(-1.0..1.0) }
    ahead, behind = [step, -step].map do |distance|
      moved = flat(point).zip(direction).map { |value, along| value + distance * along }
      inner(flat(yield(point.class.cast(moved).reshape(*point.shape))), flat(weights))
    end
    assert_in_epsilon (ahead - behind) / (2 * step), inner(flat(gradient), direction), 1e-5
  end

  def inner(a, b) = a.zip(b).sum { |x, y| x * y }

  # The features, and the gradients for the images and the filters.
  def direct_convolution(x, w, gy, windows)
    batch, inputs = x.shape
    outputs = w.shape[0]
    x, w, gy = [x, w, gy].map { |array| flat(array) }
    y, gx, gw = [gy, x, w].map { |values| Array.new(values.size, 0.0) }
    [*0...batch].product([*0...outputs], [*0...inputs]) do |n, o, c|
      each_product(windows, n * outputs + o, n * inputs + c, o * inputs + c) do |feature, element, tap|
        y[feature] += x[element] * w[tap]
        gx[element] += gy[feature] * w[tap]
        gw[tap] += gy[feature] * x[element]
      end
    end
    [y, gx, gw]
  end

  def each_product(windows, feature_plane, image_plane, filter)
    windows.all.each.with_index(feature_plane * windows.all.size) do |pairs, feature|
      pairs.each { |tap, element| yield feature, image_plane * windows.plane + element, filter * windows.taps + tap }
    end
  end

  # The pooled values, and the gradient. The block gives the weight of each value in a window.
  def direct_pooling(x, gy, windows)
    x, gy = [x, gy].map { |array| flat(array) }
    gx = Array.new(x.size, 0.0)
    y = gy.each_index.map do |index|
      plane, window = index.divmod(windows.all.size)
      elements = windows.all[window].map { |_, element| plane * windows.plane + element }
      weights = yield x.values_at(*elements)
      elements.zip(weights) { |element, weight| gx[element] += gy[index] * weight }
      inner(x.values_at(*elements), weights)
    end
    [y, gx]
  end

  # For each parameter, the positions of the elements that are normalised together.
  def batch_groups(shape, axis)
    points = [*0...shape[0]].product(*shape.drop(1).map { |extent| [*0...extent] })
    points.each_index.group_by { |index| points[index].reject.with_index { |_, along| axis.include?(along) } }.values
  end

  # The means and the variances.
  def direct_statistics(x, groups)
    values = flat(x)
    groups.map do |group|
      mean = values.values_at(*group).sum / group.size
      [mean, values.values_at(*group).sum { |value| (value - mean)**2 } / group.size]
    end.transpose
  end

  # `parameters` are gamma, beta, the means and the variances.
  def direct_normalisation(x, groups, parameters, eps)
    y = flat(x)
    groups.zip(*parameters) do |group, gamma, beta, mean, variance|
      group.each { |index| y[index] = (y[index] - mean) / Math.sqrt(variance + eps) * gamma + beta }
    end
    y
  end
end
