# frozen_string_literal: true

module Fumo
  module ObjectArray
    # Reductions and scans. As in Numo, `nan:` has no effect on objects.
    module Reductions
      def sum(...) = reduction(...).values { |group| sum_of(group) }
      def prod(...) = reduction(...).values { |group| Native.fold(group, :*, 1) }
      def mean(...) = reduction(...).values { |group| average(group) }
      def var(...) = reduction(...).values { |group| variance(group) }
      def stddev(...) = reduction(...).values { |group| ::Math.sqrt(variance(group)) }
      def rms(...) = reduction(...).values { |group| ::Math.sqrt(average(group.map { |x| x.abs * x.abs })) }

      def min(...) = reduction(...).values { |group| group[smallest(group)] }
      def max(...) = reduction(...).values { |group| group[largest(group)] }
      def ptp(...) = reduction(...).values { |group| group[largest(group)] - group[smallest(group)] }
      def minmax(...) = [min(...), max(...)]

      def argmin(...) = reduction(...).ranks { |group| smallest(group) }
      def argmax(...) = reduction(...).ranks { |group| largest(group) }
      def min_index(...) = reduction(...).flat_indices { |group| smallest(group) }
      def max_index(...) = reduction(...).flat_indices { |group| largest(group) }

      def cumsum(...) = delivered(reduction(...).scan { |running, x| running + x }, shape)
      def cumprod(...) = delivered(reduction(...).scan { |running, x| running * x }, shape)

      def mulsum(other, *axes, **options) = from_elements(*called(:*, operand(other))).sum(*axes, **options)

      def dot(other)
        other = self.class.asarray(other)
        return mulsum(other, axis: -1) if other.ndim == 1
        return mulsum(other, axis: -2) if ndim == 0

        self[false, :new].mulsum(ndim == 1 ? other : other[false, :new, true, true], axis: -2)
      end

      private

      def reduction(*arguments, **options)
        axes, keepdims = Native.reduction(positions, *arguments, **options)
        raise self.class::ShapeError, "cannot reduce empty NArray" if empty?

        Late.reach { Groups }.new(namespace, elements, shape, axes, keepdims)
      end

      def sum_of(group) = Native.fold(group, :+, 0)
      def average(group) = sum_of(group) / group.size.to_f

      def variance(group)
        centre = average(group)
        sum_of(group.map { |x| (x - centre).abs.then { |distance| distance * distance } }) / (group.size - 1.0)
      end

      def smallest(group) = Native.first_best(group, :<)
      def largest(group) = Native.first_best(group, :>)
    end
  end
end
