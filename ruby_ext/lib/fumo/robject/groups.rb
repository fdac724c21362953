# frozen_string_literal: true

module Fumo
  module ObjectArray
    # The elements of an array, gathered into one group for each result of a reduction.
    class Groups
      def initialize(space, elements, shape, axes, keepdims)
        @space = space
        @elements = elements
        kept = shape.each_index.to_a - axes
        @result_shape = shape.values_at(*kept)
        axes.sort.each { |axis| @result_shape.insert(axis, 1) } if keepdims
        @length = shape.values_at(*axes).inject(1, :*)
        # Flat indices, group after group. Where the reduced axes come last, they are in order already.
        order = kept + axes.sort
        @order = space::Int64.new(shape).seq.transpose(*order) unless order == order.sort
      end

      # An RObject of what the block makes of each group.
      def values(&block) = @space::RObject.send(:from_elements, groups.map(&block), @result_shape).extract

      # An index array of the block's choice within each group.
      def ranks(&block) = index_array(groups.map(&block))

      # The same choices, as positions in the flattened array.
      def flat_indices
        index_array(groups.each_with_index.map { |group, number| flat_index(number * @length + yield(group)) })
      end

      # The running results along each group, in the array's own order.
      def scan
        results = Array.new(@elements.size)
        running = nil
        results.each_index do |at|
          index = flat_index(at)
          results[index] = running = at % @length == 0 ? @elements[index] : yield(running, @elements[index])
        end
      end

      private

      def flat_index(at) = @order ? (@flat_indices ||= Native.elements(@order))[at] : at

      def groups
        ordered = @order ? Native.gather(@elements, @order) : @elements
        Array.new(ordered.size / @length) { |number| ordered[number * @length, @length] }
      end

      def index_array(indices)
        return @space::Int32.cast(indices.first).extract if @result_shape.empty?

        @space::Int32.cast(indices).reshape!(*@result_shape)
      end
    end
  end
end
