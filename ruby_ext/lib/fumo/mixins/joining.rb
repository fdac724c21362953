# frozen_string_literal: true

module Fumo
  module Mixins
    # Putting arrays end to end, and cutting them apart.
    module Joining
      def concatenate(*others, axis: 0)
        axis = check_axis(axis)
        parts = others.map { |other| self.class.send(:as_part, other) }
        parts.each do |part|
          raise self.class::ShapeError, "dimension mismatch" if part.ndim > ndim
          # Only the joined axis may be missing from a part.
          raise self.class::ShapeError, "shape mismatch" if part.ndim < (axis == 0 ? ndim - 1 : ndim)
        end
        self.class.send(:join, [self, *parts], ndim, axis)
      end

      def append(values, axis: nil)
        values = self.class.cast(values)
        return self.class.send(:join, [as_vector, values.as_vector], 1, 0) unless axis
        raise self.class::DimensionError, "dimension mismatch" unless values.ndim == ndim

        concatenate(values, axis: axis)
      end

      # Views of consecutive pieces: `cuts` of them if it is an Integer, and otherwise cut at those positions.
      def split(cuts, axis: 0)
        axis = check_axis(axis)
        length = shape[axis]
        subscripts = Array.new(ndim, true)
        from = 0
        (cut_positions(cuts, length) << length).map do |to|
          subscripts[axis] = from < length ? from...to : -1...-1
          from = to
          self[*subscripts]
        end
      end

      def vsplit(cuts) = split(cuts, axis: 0)
      def hsplit(cuts) = split(cuts, axis: 1)
      def dsplit(cuts) = split(cuts, axis: 2)

      private

      def cut_positions(cuts, length)
        case cuts
        when Integer, Scalar then even_cuts(number_from(cuts), length)
        when Array, ArrayMethods then cuts.to_a.map { |cut| cut > length ? length : cut }
        else raise TypeError, "argument must be Integer or Array"
        end
      end

      # The first pieces take one more element each until the remainder is used up.
      def even_cuts(pieces, length)
        each, spare = length.divmod(pieces)
        raise ArgumentError, "cannot split into #{pieces} pieces" if pieces < 0

        Array.new(pieces - 1) { |cut| (cut + 1) * each + [cut + 1, spare].min }
      end

      # Class methods of NArray. Called on NArray itself, they choose a type that holds every part.
      module ClassMethods
        # Subscripts that lift an array of rank 0, 1 or 2 to the rank that a kind of stacking needs.
        AS_ROWS = [%i[new new].freeze, [:new, true].freeze].freeze
        AS_COLUMNS = [%i[new new].freeze, [true, :new].freeze].freeze
        AS_LAYERS = [%i[new new new].freeze, [:new, true, :new].freeze, [true, true, :new].freeze].freeze

        def concatenate(arrays, axis: 0)
          type = common_type(arrays)
          parts = arrays.map { |array| type.send(:as_part, array) }
          rank = parts.map(&:ndim).max || 0
          raise ArgumentError, "axis is out of range" if axis < -rank || axis >= rank

          type.send(:join, parts, rank, axis % rank)
        end

        def vstack(arrays) = concatenate(lifted(arrays, AS_ROWS), axis: 0)
        def column_stack(arrays) = concatenate(lifted(arrays, AS_COLUMNS), axis: 1)
        def dstack(arrays) = concatenate(lifted(arrays, AS_LAYERS), axis: 2)

        def hstack(arrays)
          type = common_type(arrays)
          parts = arrays.map { |array| type.cast(array) }
          concatenate(parts, axis: parts.any? { |part| part.ndim > 1 } ? 1 : 0)
        end

        private

        def common_type(arrays) = equal?(namespace::NArray) ? array_type(arrays) : self

        def lifted(arrays, lifts)
          arrays.map do |values|
            array = cast(values)
            (lift = lifts[array.ndim]) ? array[*lift] : array
          end
        end

        def as_part(value)
          case value
          when ArrayMethods then value
          when Array then cast(value)
          when Numeric then self[value]
          else raise TypeError, "not #{namespace}::NArray: #{value.inspect[0, 49]}"
          end
        end

        # Parts of a lower rank count as having leading axes of length 1.
        def join(parts, rank, axis)
          shapes = parts.map { |part| part.ndim == rank ? part.shape : Array.new(rank - part.ndim, 1) + part.shape }
          lengths = shapes.map { |extents| extents.delete_at(axis) }
          raise self::ShapeError, "shape mismatch" unless shapes.all?(shapes.first)

          result = zeros(*shapes.first.insert(axis, lengths.sum))
          result.empty? ? result : lay_out(result, parts.zip(lengths), axis)
        end

        def lay_out(result, parts, axis)
          region = Array.new(result.ndim, true)
          parts.inject(0) do |start, (part, length)|
            region[axis] = start...(start + length)
            result[*region] = part if length > 0
            start + length
          end
          result
        end
      end
    end
  end
end
