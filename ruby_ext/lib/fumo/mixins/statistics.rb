# frozen_string_literal: true

module Fumo
  module Mixins
    # Differences, order statistics and covariance.
    module Statistics
      def diff(order = 1, axis: -1)
        axis = check_axis(axis)
        length = shape[axis]
        count = length - order
        raise self.class::ShapeError, "n=#{order} is invalid for shape[#{axis}]=#{length}" if order < 0 || count < 1
        return dup if order == 0

        shifted = ->(start) { self[*along(axis, start...(start + count))] }
        order == 1 ? shifted[1] - shifted[0] : weighted_differences(order, shifted)
      end

      # The value below which `percent` of the elements lie, interpolated between neighbours.
      def percentile(percent, axis: nil)
        percent = number_from(percent)
        raise ArgumentError, "q is out of range" if percent < 0 || percent > 100
        return as_vector.percentile(percent, axis: 0) unless axis

        sorted = view.sort(axis: axis)
        last = shape[axis] - 1
        below, fraction = (percent.to_f / 100 * last).divmod(1)
        low = sorted[*along(axis, below)]
        below == last ? low : low + fraction * (sorted[*along(axis, below + 1)] - low)
      end

      # The covariance matrix of the rows, with those of `others` after them.
      def cov(others = nil, ddof: 1, fweights: nil, aweights: nil)
        raise self.class::ShapeError, "ndim must be <= 2" if ndim > 2
        raise self.class::ShapeError, "y.ndim must be <= 2" if others && others.ndim > 2

        data = others ? namespace::NArray.vstack([self, others]) : view
        Late.reach { Covariance }.new(data, ddof: ddof, frequencies: fweights, reliabilities: aweights).matrix
      end

      # The dtypes that can be sorted have their own.
      def argsort(*, **) = raise(NotImplementedError, "argsort is not implemented for #{self.class}")

      private

      # The sum of shifted views with alternating binomial weights, so any order is a single pass.
      def weighted_differences(order, shifted)
        weight = 1
        order.downto(1).inject(shifted[order]) do |total, start|
          weight = -weight * start / (order - start + 1)
          total + shifted[start - 1] * as_weight(weight)
        end
      end

      # Weights outgrow small integer types, whose arithmetic wraps.
      def as_weight(weight)
        return weight unless respond_to?(:bincount)

        (weight - self.class::MIN) % (1 << self.class::ELEMENT_BIT_SIZE) + self.class::MIN
      end
    end
  end
end
