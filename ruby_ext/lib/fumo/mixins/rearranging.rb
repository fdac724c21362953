# frozen_string_literal: true

module Fumo
  module Mixins
    # The same elements turned, repeated or visited by axis.
    module Rearranging
      def flipud = reverse(0)
      def fliplr = reverse(1)

      # A view turned anticlockwise by quarter turns, in the plane of `axes`.
      def rot90(turns = 1, axes = [0, 1])
        turns %= 4
        return view if turns == 0
        return reverse(*axes) if turns == 2

        swapaxes(*axes).reverse(axes[turns / 2])
      end

      def each_over_axis(axis = 0)
        return to_enum(__method__, axis) unless block_given?

        if ndim == 0 && axis == 0
          yield self[0]
        else
          axis = check_axis(axis)
          shape[axis].times { |position| yield self[*along(axis, position)] }
        end
        self
      end

      def tile(*counts)
        counts = counts.map { |count| checked_count(count) }
        return dup if counts.empty?

        rank = [ndim, counts.size].max
        pairs = padded(counts, rank).zip(padded(shape, rank))
        stretched(pairs.flatten, interleaved(rank, [:new, true]), pairs.map { |count, extent| count * extent })
      end

      # Repeats each element, `counts` times if it is an Integer and otherwise by its own count.
      def repeat(counts, axis: nil)
        raise ArgumentError, "invalid axis" unless axis.nil? || axis.is_a?(Integer)

        axis &&= check_axis(axis)
        counts = number_from(counts)
        return repeat_evenly(checked_count(counts), axis) if counts.is_a?(Numeric)
        return as_vector.repeat(counts, axis: 0) unless axis

        sources = repeat_sources(checked_counts(counts, shape[axis]))
        sources ? self[*along(axis, sources)].dup : self.class.zeros(*shape_with(axis, 0))
      end

      protected

      # A view with two axes for each of `rank`, laid out as `pair` says. Missing leading axes have length 1.
      def interleaved(rank, pair) = self[*Array.new(2 * (rank - ndim), :new), *(pair * ndim)]

      private

      def padded(extents, rank) = Array.new(rank - extents.size, 1) + extents

      # Broadcasts `source` to `extents`, then merges the axes that belong together.
      def stretched(extents, source, merged)
        return self.class.zeros(*merged) if empty?

        self.class.new(*extents).store(source).reshape!(*merged)
      end

      def checked_count(count)
        count = number_from(count)
        raise ArgumentError, "argument should be positive integer" unless count.is_a?(Integer) && count > 0

        count
      end

      def repeat_evenly(count, axis)
        after = axis ? axis + 1 : ndim
        merged = axis ? shape_with(axis, shape[axis] * count) : [size * count]
        stretched(shape.insert(after, count), self[*Array.new(ndim, true).insert(after, :new)], merged)
      end

      def checked_counts(counts, length)
        counts = counts.to_a unless counts.is_a?(ArrayMethods) && counts.respond_to?(:bincount) && counts.ndim == 1
        raise ArgumentError, "repeat size should be equal to size along axis" unless counts.size == length

        whole = !counts.is_a?(Array) || counts.all? { |count| count.is_a?(Numeric) && count.integer? }
        counts = namespace::Int64.cast(counts) if whole
        return counts if whole && (length == 0 || counts.ge(0).all?)

        raise ArgumentError, "argument should be non-negative integer"
      end

      # The source of each output is the number of runs that have ended by then. Nil if there is no output.
      def repeat_sources(counts)
        return if counts.empty?

        ends = counts.cumsum
        total = number_from(ends[-1])
        namespace::Int64.cast(ends.bincount[0...total]).cumsum if total > 0
      end
    end
  end
end
