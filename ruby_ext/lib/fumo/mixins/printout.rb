# frozen_string_literal: true

module Fumo
  module Mixins
    # Lays out the body of `inspect`: one line for each row, within limits on their number and length.
    class Printout
      SEPARATOR = ", "
      ELLIPSIS = "..."

      # A limit of nil is no limit.
      def initialize(shape, rows:, columns:)
        *@outer, @length = shape
        @total_rows = @outer.inject(1, :*)
        @rows = [rows, @total_rows].compact.min
        @room = columns ? columns - 2 * shape.size - ELLIPSIS.size : Float::INFINITY
        # Even an empty item takes a separator, which bounds how many can fit.
        @width = columns && @length ? (columns / SEPARATOR.size + 1).clamp(1, @length) : @length
      end

      # Subscripts of the corner of the array that holds everything that can be shown.
      def window
        wanted = @rows
        ranges = @outer.reverse.map do |extent|
          taken = [wanted, extent].min
          wanted = (wanted + extent - 1) / extent
          0...taken
        end
        ranges.reverse << (0...@width)
      end

      # `items` are the texts of the window's elements, in row-major order.
      def render(items)
        return items.first unless @length

        lines = Array.new(@rows) { |row| line(row, items[row * @width, @width]) }
        lines << " #{ELLIPSIS}" if @rows < @total_rows
        lines.join("#{SEPARATOR}\n")
      end

      private

      def line(row, items)
        opening = ("[" * brackets_before(row)).rjust(@outer.size + 1)
        "#{opening}#{fitted(items).join(SEPARATOR)}#{"]" * brackets_before(row + 1)}"
      end

      # How many axes start anew at `row`.
      def brackets_before(row)
        span = 1
        1 + @outer.reverse.take_while { |extent| (row % (span *= extent)) == 0 }.size
      end

      def fitted(items)
        used = 0
        kept = items.take_while { |item| (used += item.bytesize + SEPARATOR.size) <= @room }
        kept.size < @length ? kept << ELLIPSIS : kept
      end
    end
  end
end
