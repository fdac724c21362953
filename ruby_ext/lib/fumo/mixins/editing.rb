# frozen_string_literal: true

module Fumo
  module Mixins
    # Copies with elements removed or added.
    module Editing
      def delete(positions, axis = nil)
        return as_vector.delete(positions, 0) unless axis

        length = shape.fetch(axis) { raise TypeError, "axis=#{axis} is invalid" }
        return without(positions % length, axis) if positions.is_a?(Integer) && positions.between?(-length, length - 1)

        self[*along(axis, all_but(positions, length).where)].dup
      end

      def insert(positions, values, axis: nil)
        values = self.class.asarray(values)
        return as_vector.with_inserted(positions, values.as_vector, 0) unless axis

        raise IndexError, "axis=#{axis} is invalid" unless shape[axis]

        axis = check_axis(axis)
        with_inserted(positions, aligned(values, (axis if positions.is_a?(Numeric))), axis)
      end

      protected

      def with_inserted(positions, values, axis)
        return spliced(positions, values, axis) if positions.is_a?(Integer) && positions.between?(0, shape[axis])

        targets = insertion_targets(namespace::Int64.asarray(positions), values.shape[axis])
        result = opened_at(targets, axis)
        result[*along(axis, targets)] = values
        result
      end

      private

      def all_but(positions, length) = namespace::Bit.ones(length).tap { |kept| kept[positions] = 0 }

      # A copy with room at `targets`, which hold a neighbour for now: a gather is much faster than a scatter.
      def opened_at(targets, axis)
        length = shape[axis] + targets.size
        return self.class.zeros(*shape_with(axis, length)) if empty?

        sources = (namespace::Int64.cast(all_but(targets, length)).cumsum - 1).clip(0, nil)
        self[*along(axis, sources)].dup
      end

      # One position needs no mask: two slices are copied around it.
      def without(position, axis)
        length = shape[axis]
        result = self.class.zeros(*shape_with(axis, length - 1))
        copy_span(result, axis, 0, 0, position)
        copy_span(result, axis, position + 1, position, length - position - 1)
      end

      def spliced(position, values, axis)
        length = shape[axis]
        added = values.shape[axis]
        result = self.class.zeros(*shape_with(axis, length + added))
        result[*along(axis, position...(position + added))] = values if added > 0
        copy_span(result, axis, 0, 0, position)
        copy_span(result, axis, position, position + added, length - position)
      end

      def copy_span(result, axis, from, to, count)
        result[*along(axis, to...(to + count))] = self[*along(axis, from...(from + count))] if count > 0 && !empty?
        result
      end

      # Gives `values` this array's rank. With `slab_axis` they are one slab across that axis, if they are few enough.
      def aligned(values, slab_axis)
        missing = ndim - values.ndim
        raise ArgumentError, "cannot insert #{values.ndim}-dimensional values into #{ndim} dimensions" if missing < 0

        layout = Array.new(missing, :new) + Array.new(values.ndim, true)
        layout.insert(slab_axis, layout.shift) if slab_axis && missing > 0
        values[*layout]
      end

      # Where the new elements land: each moves up by the number inserted before it.
      def insertion_targets(positions, added)
        return positions + positions.class.new(added).seq if positions.size == 1

        ranks = positions.new_zeros
        ranks[positions.sort_index] = positions.new_narray.seq
        positions + ranks
      end
    end
  end
end
