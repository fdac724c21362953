# frozen_string_literal: true

require_relative "../parsing"

module Fumo
  module Mixins
    # Numo's and Cumo's `parse`: a table of Ruby literals, none of which is evaluated. Fumo's own is in Parsing.
    class TextParser
      WORDS = { "true" => true, "false" => false, "nil" => nil }.freeze

      def initialize(split1d: /\s+/, split2d: /;?$|;/, split3d: /\s*\n(\s*\n)+/m)
        @item = split1d
        @row = split2d
        @plane = split3d
      end

      # Rows of values, or planes of rows if the text has several.
      def parse(text)
        planes = Parsing.planes(text, row: @row, plane: @plane)
        planes = planes.map { |rows| rows.map { |row| values(row) }.reject(&:empty?) }.reject(&:empty?)
        planes.size == 1 ? planes.first : planes
      end

      private

      def values(row)
        row.content.strip.split(@item).map(&:strip).reject(&:empty?).map { |word| literal(word, row.line) }
      end

      def literal(word, line)
        WORDS.fetch(word) do
          number(word) or raise ArgumentError, "invalid literal: #{word.inspect} on line #{line} " \
                                               "(Fumo::NArray.parse also reads commas, brackets, nan and more)"
        end
      end

      def number(word)
        return Complex(word, exception: false) if word.end_with?("i")

        Integer(word, exception: false) || Float(word, exception: false)
      end
    end
  end
end
