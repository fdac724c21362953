# frozen_string_literal: true

module Fumo
  module Parsing
    # Finds the words of a table: a row to a line, and a blank line between planes.
    class Table
      SPACES = /\s+/
      # A cell and what ends it, for the separators that a spreadsheet puts quotes around.
      QUOTABLE = ["\t", ",", ";"].to_h { |mark| [mark, /( *"[^"]*" *|[^#{mark}]*)#{mark}/] }.freeze
      # Either a list, or one number with its thousands marked.
      GROUPED = /\A\s*[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?\s*\z/

      def initialize(decimal:, split1d: nil, split2d: nil, split3d: /\n\s*\n/)
        @decimal = decimal
        @item = split1d
        @row = split2d
        @plane = split3d
      end

      # The shape, and the rows of words.
      def read(text)
        row_pattern = @row || (semicolons_part_cells?(text) ? "\n" : /[;\n]/)
        planes = Parsing.planes(text, row: row_pattern, plane: @plane).map { |rows| with_content(rows) }
        planes.reject!(&:empty?)
        return [[0], []] if planes.empty?

        rows = split_rows(planes.flatten)
        [shape_of(planes, rows), rows]
      end

      private

      def with_content(rows) = rows.reject { |row| row.content.match?(/\A[\s,;"]*\z/) || row.content == SKIPPED }

      # In "1 2; 3 4" a semicolon ends a row. With one inside each of two lines in a row, it is a spreadsheet's.
      def semicolons_part_cells?(text) = @item ? ";".match?(@item) : text.match?(/; *[^\s;].*\n.*; *[^\s;]/)

      def split_rows(rows)
        separator = @item || separator_of(rows)
        rows = rows.map { |row| Row.new(cells(row.content, separator), row.line) }
        drop_empty_columns(rows, inner: separator == "\t")
      end

      def separator_of(rows)
        return ";" if rows.any? { |row| row.content.include?(";") }
        return "\t" if rows.all? { |row| row.content.match?(/[^,\s] *\t\s*\S/) }
        return SPACES if @decimal == "," || rows.none? { |row| row.content.include?(",") }

        check_commas(rows)
        ","
      end

      def check_commas(rows)
        with_commas = rows.select { |row| row.content.include?(",") }
        return unless with_commas.all? { |row| row.content.match?(GROUPED) }

        # Nobody takes 100,200,300 for one number.
        doubtful = with_commas.find { |row| row.content.match?(/\A\D*\d{1,2},|,0/) } or return
        advice = 'pass split1d: "," if commas part numbers, or else split1d: " " with decimal: "." or ","'
        Parsing.fail_at(doubtful.line, "#{doubtful.content.strip.inspect} is ambiguous; #{advice}")
      end

      def cells(text, separator)
        return text.strip.split if separator == SPACES && !text.match?(/["'\0]/)

        words = if text.include?('"') && QUOTABLE.key?(separator)
                  "#{text}#{separator}".scan(QUOTABLE[separator]).flatten
                else
                  (separator == "\t" ? text : text.strip).split(separator)
                end
        words.map { |word| word.match?(/["'\s]/) ? word.strip.sub(/\A(["']) *(.*?) *\1\z/, '\2') : word }
      end

      # Those that a trailing separator or a margin leaves, and with `inner` those of tabs that line columns up.
      def drop_empty_columns(rows, inner:)
        rows.each { |row| row.content.pop while row.content.last == "" }
        rows.first.content.each_index.select { |at| rows.all? { |row| row.content[at] == "" } }
            .select.with_index { |at, count| inner || at == count }
            .reverse_each { |at| rows.each { |row| row.content.delete_at(at) } }
        rows
      end

      def shape_of(planes, rows)
        check_title(rows)
        width = rows.first.content.size
        if (odd = rows.find { |row| row.content.size != width })
          Parsing.fail_at(odd.line, "#{odd.content.size} values, but line #{rows.first.line} has #{width}")
        end
        if (odd = planes.find { |plane| plane.size != planes.first.size })
          Parsing.fail_at(odd.first.line, "a blank line starts a plane of #{odd.size} rows, but the first has " \
                                          "#{planes.first.size}; pass split3d: nil to ignore blank lines")
        end
        [*(planes.size if planes.size > 1), planes.first.size, width]
      end

      def check_title(rows)
        data = rows.find { |row| row.content.none? { |word| Numbers.heading?(word) } }
        words = rows.first.content.select { |word| Numbers.heading?(word) }
        return if data.nil? || data.line == rows.first.line || words.size * 2 < rows.first.content.size

        Parsing.fail_at(rows.first.line, "#{words.first.inspect} is not a number; if the data starts on line " \
                                         "#{data.line}, pass skip: #{data.line - 1}")
      end
    end
  end
end
