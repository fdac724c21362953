# frozen_string_literal: true

module Fumo
  module Mixins
    # Triangles, diagonals and products. The matrix is the last two axes.
    module Matrices
      def triu(offset = 0) = zero_unless(self.class.send(:triangle, *matrix_shape, offset, :le))
      def tril(offset = 0) = zero_unless(self.class.send(:triangle, *matrix_shape, offset, :ge))
      def triu!(offset = 0) = store(triu(offset))
      def tril!(offset = 0) = store(tril(offset))

      def triu_indices(offset = 0) = self.class.triu_indices(*matrix_shape, offset)
      def tril_indices(offset = 0) = self.class.tril_indices(*matrix_shape, offset)
      def diag_indices(offset = 0) = self.class.diag_indices(*matrix_shape, offset)

      # Square matrices with the last axis as a diagonal.
      def diag(offset = 0)
        raise self.class::ShapeError, "must be >= 1-dimensional array" if ndim == 0

        side = shape.last + offset.abs
        self.class.zeros(*shape[0...-1], side, side).tap { |result| result.diagonal(offset).store(self) }
      end

      def trace(offset = nil, axes = nil, nan: false) = diagonal(offset, axes).sum(axis: -1, nan: nan)

      def inner(other, axis: -1) = mulsum(other, axis: axis)

      # Every product of an element along `axis` here with one along the same axis of `other`.
      def outer(other, axis: nil)
        other = namespace::NArray.cast(other)
        return self[false, :new] * (other.ndim == 0 ? other : other[false, :new, true]) unless axis

        from_end = check_axis(axis) - [ndim, other.ndim].max
        raise ArgumentError, "axis=#{from_end} is out of range" if -from_end > [ndim, other.ndim].min

        expand_dims(ndim + from_end + 1) * other.expand_dims(other.ndim + from_end)
      end

      def kron(other)
        other = namespace::NArray.cast(other)
        rank = [ndim, other.ndim].max
        return self * other if rank == 0

        merged = padded(shape, rank).zip(padded(other.shape, rank)).map { |left, right| left * right }
        (interleaved(rank, [true, :new]) * other.interleaved(rank, [:new, true])).reshape!(*merged)
      end

      private

      def matrix_shape
        raise self.class::ShapeError, "must be >= 2-dimensional array" if ndim < 2

        shape.last(2)
      end

      # Class methods of NArray. The results are positions in a flattened matrix.
      module ClassMethods
        LARGEST_INT32 = 2**31 - 1

        def triu_indices(rows, columns, offset = 0) = triangle(rows, columns, offset, :le).where
        def tril_indices(rows, columns, offset = 0) = triangle(rows, columns, offset, :ge).where

        def diag_indices(rows, columns, offset = 0)
          raise ArgumentError, "size must be non-negative" if rows < 0 || columns < 0

          row, column = offset < 0 ? [-offset, 0] : [0, offset]
          count = [rows - row, columns - column].min
          type = rows * columns > LARGEST_INT32 ? namespace::Int64 : namespace::Int32
          count > 0 ? type.new(count).seq(row * columns + column, columns + 1) : type.zeros(0)
        end

        private

        # A mask of where the diagonal's column stands in `relation` to the element's.
        def triangle(rows, columns, offset, relation)
          index = namespace::Int64
          (index.new(rows, 1).seq + offset).public_send(relation, index.new(1, columns).seq)
        end
      end
    end
  end
end
