# frozen_string_literal: true

module Fumo
  module CUDA
    # Some axes of a call's shape, with each array's strides along them: `_Axes` in templates/user_prelude.cu.
    # Neighbours that every array crosses with one stride are merged, which spares the kernel a division.
    class Axes
      def initialize(shape, strides, chosen = shape.each_index)
        @extents = []
        @columns = []
        chosen.each { |axis| append(shape[axis], strides.map { |row| row[axis] }) unless shape[axis] == 1 }
        append(1, [0] * strides.size) if @extents.empty?
      end

      def rank = @extents.size
      def count = @extents.inject(:*)
      def packed = [*@extents, *@columns.transpose.flatten].pack("q*")

      # The largest distance from the first point that an array reaches.
      def reach = @columns.transpose.map { |row| row.zip(@extents).sum { |stride, extent| stride.abs * extent } }.max

      # The least step that an array takes along the last axis, if any takes one.
      def finest_step = @columns.last.map(&:abs).reject(&:zero?).min || Float::INFINITY

      private

      def append(extent, column)
        if @columns.last == column.map { |stride| stride * extent }
          extent *= @extents.pop
          @columns.pop
        end
        @extents << extent
        @columns << column
      end
    end
  end
end
