# frozen_string_literal: true

module Fumo
  module Parsing
    # Gives each word its value. One decimal mark holds for the whole text, and a leading zero is not octal.
    class Numbers
      WORDS = {
        "true" => true, "false" => false, "nil" => nil, "nan" => Float::NAN, "+nan" => Float::NAN, "-nan" => Float::NAN,
        **%w[inf infinity ∞].product(["", "+", "-"]).to_h do |word, sign|
          ["#{sign}#{word}", sign == "-" ? -Float::INFINITY : Float::INFINITY]
        end
      }.freeze

      INTEGER = /\A[-+]?\d+\z/
      FLOAT = /\A[-+]?\d+\.\d+(?:[eE][-+]?\d{1,2})?\z/
      PREFIXED = /\A[-+]?0[xbo]/i
      # With each decimal mark, and the marks that may then group thousands. Fortran's exponent is a D.
      REAL = { "." => ",' ", "," => ".' " }.to_h do |mark, groups|
        whole = /[1-9]\d{0,2}(?<group>[#{groups}])\d{3}(?:\k<group>\d{3})*|\d+(?:_\d+)*/
        [mark, /\A[-+]?(?=[#{mark}]?\d)(?:#{whole})?(?:[#{mark}](?:\d+(?:_\d+)*)?)?(?:[eEdD][-+]?\d+)?\z/]
      end.freeze
      COMPLEX = /\A(?<real>.*?[^eE+])??(?:\+(?=-))?(?<imaginary>(?:\A|[-+])(?:[^-+]|(?<=[eE])[-+])*)[ij]\z/i

      CAUSES = {
        /\A\z/ => "a value is missing; write nan if it is unknown",
        %r{\A(?:#?n/?a|null|none|-+|\?)\z}i => "%s marks a missing value; write nan",
        /\p{Sc}|%/ => "%s has a unit; remove it",
        /\d\s+[-+.\d]/ => "%s is more than one number; name the separators with split1d:, split2d: or decimal:",
        /\A[-+]?\d*[.,][\d.,]*\z/ => "%s is not a number with the decimal mark of the others",
        // => "%s is not a number"
      }.freeze

      # Whether the word is text rather than a number, however badly written.
      def self.heading?(word) = word.match?(/\A[^-+.,\d(]/) && !WORDS.key?(word.downcase)

      def initialize(type, rows, decimal)
        @type = type
        @mark = decimal || decimal_mark(rows)
        @integers = integers_of(type)
        @real = type.const_defined?(:EPSILON) && !type.method_defined?(:set_imag)
      end

      def in_row(row)
        plain_integers(row.content) || row.content.map do |word|
          value = value_of(word) { Parsing.fail_at(row.line, cause(word)) }
          fits?(value) ? value : Parsing.fail_at(row.line, "#{word} does not fit #{@type}", RangeError)
        end
      end

      private

      # A whole row at once, which is several times quicker. Nil unless every word is an integer that fits.
      def plain_integers(words)
        return unless words.all?(INTEGER)

        values = words.map(&:to_i)
        values if values.minmax.all? { |value| fits?(value) }
      end

      def integers_of(type)
        return 0..1 if type <= Bit

        type::MIN..type::MAX if type.const_defined?(:MIN) && type::MIN.is_a?(Integer)
      end

      def decimal_mark(rows)
        first = rows.find { |row| row.content.any? { |word| word.include?(",") } } or return "."
        marked = rows.flat_map(&:content).grep(/\A[-+]?[\d.,' ]*[.,][\d.,eEdD+-]*\z/)
        point, comma = REAL.values.map { |pattern| marked.count { |word| word.match?(pattern) } }
        return point > comma ? "." : "," unless point == comma && point == marked.size && marked.any?

        word = first.content.find { |text| text.include?(",") }
        Parsing.fail_at(first.line, "#{word.inspect} is ambiguous; pass decimal: \",\" or decimal: \".\"")
      end

      def value_of(word)
        return word.to_i if word.match?(INTEGER)
        return word.to_f if @mark == "." && word.match?(FLOAT)
        return WORDS[word.downcase] if WORDS.key?(word.downcase)

        (word.match?(PREFIXED) && Integer(word, exception: false)) || real(word) || complex(word) || yield
      end

      def real(word)
        return WORDS[word.downcase] if WORDS[word.downcase].is_a?(Float)
        return unless word.match?(REAL[@mark])

        text = word.delete(@mark == "." ? ",' _" : ".' _").tr(",dD", ".ee")
        text.match?(INTEGER) ? text.to_i : text.sub(/\.(?!\d)/, ".0").sub(/(?<!\d)\./, "0.").to_f
      end

      def complex(word)
        match = COMPLEX.match(word[/\A\((.*)\)\z/, 1] || word) or return
        parts = [match[:real] || "0", match[:imaginary].sub(/(?<=\A[-+])\z/, "1")].map { |part| real(part) }
        Complex(*parts) if parts.all?
      end

      def fits?(value)
        return !(@real || @integers) if value.is_a?(Complex)

        !@integers || !value.is_a?(Numeric) || (@integers.cover?(value) && value == value.to_i)
      end

      def cause(word) = CAUSES.find { |pattern, _| word.match?(pattern) }.last.sub("%s") { word[0, 60].inspect }
    end
  end
end
