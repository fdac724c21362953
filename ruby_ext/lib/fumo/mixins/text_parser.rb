# frozen_string_literal: true

module Fumo
  module Mixins
    # Turns a table of literals into nested Arrays. Nothing in the text is evaluated.
    class TextParser
      WORDS = { "true" => true, "false" => false, "nil" => nil }.freeze

      def initialize(item:, row:, plane:)
        @item = item
        @row = row
        @plane = plane
      end

      # Rows of values, or planes of rows if the text has several.
      def parse(text)
        planes = text.split(@plane).map { |plane| rows(plane) }.reject(&:empty?)
        planes.size == 1 ? planes.first : planes
      end

      private

      def rows(plane) = plane.split(@row).map { |row| values(row) }.reject(&:empty?)

      def values(row) = row.strip.split(@item).map(&:strip).reject(&:empty?).map { |word| literal(word) }

      def literal(word)
        WORDS.fetch(word) { number(word) or raise ArgumentError, "invalid literal: #{word.inspect}" }
      end

      def number(word)
        return Complex(word, exception: false) if word.end_with?("i")

        Integer(word, exception: false) || Float(word, exception: false)
      end
    end
  end
end
