# frozen_string_literal: true

module Fumo
  module ObjectArray
    # Finds where the objects of a nested Array go. It numbers them and has Int64 store the numbers, so that ragged
    # rows, ranges and arrays among them follow the same rules as for every other dtype.
    class Layout
      DEEPEST = 64
      NESTING = [Array, Range, Enumerator::ArithmeticSequence, Mixins::ArrayMethods, Scalar].freeze

      def initialize(space)
        @index = space::Int64
        @objects = [0] # Short rows are padded with number 0, which therefore stands for 0.
      end

      # The elements and the shape that `values` make.
      def read(values)
        return [values.dup, [values.size]] if flat?(values)

        numbers = @index.cast(numbered(values, 0))
        [objects_at(numbers), numbers.shape]
      end

      # The elements that storing `values` gives an array of `shape`.
      def fit(values, shape)
        return values.dup if shape == [values.size] && flat?(values)

        objects_at(@index.zeros(shape).store(numbered(values, 0)))
      end

      private

      def flat?(values) = NESTING.none? { |kind| values.any?(kind) }

      def objects_at(numbers) = Native.gather(@objects, numbers)

      def numbered(value, depth)
        raise ArgumentError, "cannot convert from a recursive Array to NArray" if depth > DEEPEST

        case value
        when Array then value.map { |item| numbered(item, depth + 1) }
        when Range, Enumerator::ArithmeticSequence then enrolled(finite_items(value))
        when Mixins::ArrayMethods then @index.new(value.shape).seq(enrolled(value.send(:elements)).begin)
        else @objects.push(Scalar.plain(value)).size - 1
        end
      end

      def finite_items(range)
        raise RangeError, "cannot store a range without an end" if range.end.nil? || range.size&.infinite?

        range.is_a?(Range) && range.begin.is_a?(Float) ? range.step(1).to_a : range.to_a
      end

      def enrolled(objects) = @objects.size...@objects.concat(objects).size
    end
  end
end
