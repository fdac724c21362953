# frozen_string_literal: true

module Fumo
  module Mixins
    # The covariance of variables in rows, over observations in columns that may be weighted.
    class Covariance
      def initialize(data, ddof:, frequencies:, reliabilities:)
        raise ArgumentError, "ddof must be 0 or 1" unless [0, 1].include?(ddof)

        @data = data
        @ddof = ddof
        frequencies &&= checked_weights(frequencies, "fweights")
        raise ArgumentError, "fweights must be integer" if frequencies && frequencies != frequencies.floor

        @reliabilities = reliabilities && checked_weights(reliabilities, "aweights")
        @weights = [frequencies, @reliabilities].compact.inject(:*)
      end

      def matrix
        deviations = @data - mean
        weighted = @weights ? deviations * @weights : deviations
        deviations.dot(weighted.transpose.conj) / divisor
      end

      private

      def checked_weights(values, name)
        weights = @data.send(:namespace)::NArray.cast(values).view
        raise ArgumentError, "#{name} must be 1-D array" unless weights.ndim == 1
        raise ArgumentError, "#{name} size is wrong" unless weights.size == @data.shape[1]
        raise ArgumentError, "#{name} must be non-negative" if weights.lt(0).any?

        weights
      end

      def mean
        return @data.mean(axis: -1, keepdims: true) unless @weights

        (@data * @weights).sum(axis: -1, keepdims: true) / total_weight
      end

      def divisor
        freedom = degrees_of_freedom
        return freedom unless freedom <= 0

        warn "Degrees of freedom <= 0 for slice"
        0.0
      end

      def degrees_of_freedom
        return @data.shape.last - @ddof unless @weights
        return total_weight - @ddof if @ddof == 0 || !@reliabilities

        total_weight - total(@weights * @reliabilities) / total_weight
      end

      def total_weight = @total_weight ||= total(@weights)

      def total(weights) = weights.send(:number_from, weights.sum)
    end
  end
end
