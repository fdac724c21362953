# frozen_string_literal: true

module Fumo
  # Reads numbers as people type and paste them. What could mean two things is an error, which names the line.
  module Parsing
    # Some text, or the words in it, and the number of its line.
    Row = Struct.new(:content, :line)

    # Stands for a line that is left out, so that the others keep their numbers and no blank line appears.
    SKIPPED = "#"
    # A spreadsheet's #N/A or #DIV/0! is a cell.
    COMMENT = %r{(?:^|(?<=\s))#(?![A-Z]+[/!?]).*}
    WIDE_SPACE = /[\p{Zs}&&[^ ]]/
    GROUPING_SPACE = /(?<=\d)[\u00A0\u2009\u202F](?=\d{3}(?!\d))/

    class << self
      def parse(type, text, skip: 0, decimal: nil, **separators)
        raise ArgumentError, 'decimal must be "." or ","' unless [nil, ".", ","].include?(decimal)

        text = without_comments(plain(text), skip)
        shape, rows = Brackets.read(text) || Table.new(decimal: decimal, **separators).read(text)
        numbers = Numbers.new(type, rows, decimal)
        values = type.cast(rows.flat_map { |row| numbers.in_row(row) })
        values.empty? ? values : values.reshape(*shape)
      end

      def fail_at(line, message, error = ArgumentError) = raise(error, "line #{line}: #{message}")

      # As `text.split(pattern)` without the blank pieces, each with the line on which its content starts.
      def pieces(text, pattern, first_line = 1)
        bytes = text.b
        counted = searched = 0
        line = first_line
        text.split(pattern).filter_map do |piece|
          content = piece.strip.b
          next if content.empty?

          start = bytes.index(content, searched) || searched
          line += bytes.byteslice(counted...start).count("\n")
          counted = start
          searched = start + content.size
          Row.new(piece, line)
        end
      end

      # The rows of each plane.
      def planes(text, row:, plane:)
        blocks = plane ? pieces(text, plane) : pieces(text, /\z/)
        blocks.map { |block| pieces(block.content, row, block.line - block.content[/\A\s*/].count("\n")) }
      end

      private

      # In UTF-8, with one spelling of each line end, sign, digit and space.
      def plain(text)
        text = text.encoding == Encoding::BINARY ? text.dup.force_encoding(Encoding::UTF_8) : text
        text = text.encode(Encoding::UTF_8, invalid: :replace, undef: :replace).scrub.gsub(/\r\n?/, "\n")
        fail_at(1, "the text has NUL bytes; if it is UTF-16, read it in that encoding") if text.include?("\0")
        return text if text.ascii_only?

        text = text.delete("\uFEFF\u200B\u200E\u200F").tr("０-９．，；＋－−–’“”", "0-9.,;+\\-\\-\\-'\"\"")
        # Where such spaces part numbers, as in a web page's table, they do not also group digits.
        grouped = text.gsub(GROUPING_SPACE, "'")
        (grouped.match?(/\d#{WIDE_SPACE}[-+.\d]/o) ? text : grouped).gsub(WIDE_SPACE, " ")
      end

      def without_comments(text, skip)
        lines = text.lines
        lines.fill("#{SKIPPED}\n", 0, [skip, lines.size].min)
        lines.map { |line| line.match?(/\A\s*(?:#{COMMENT}|```)/o) ? "#{SKIPPED}\n" : line.sub(COMMENT, "") }.join
      end
    end
  end
end

require_relative "parsing/brackets"
require_relative "parsing/numbers"
require_relative "parsing/table"
