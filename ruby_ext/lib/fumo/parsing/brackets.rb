# frozen_string_literal: true

module Fumo
  module Parsing
    # Finds the words of nested lists, as Ruby, JSON, NumPy, PyTorch and `inspect` print them.
    class Brackets
      # What may come before and after the list: `array(`, `, dtype=int8)`, or the heading of `inspect`.
      OPENING = /\A(?:\s|#{SKIPPED}\n)*(?:[\w.]+\(|\S+#shape=\[[\d,]*\]\s*)?(?=\[)/
      CLOSING = /(?<=\])(?:,\s*\w+=[^\[\]]*)?\)\s*\z/
      # MATLAB's rows are parted by semicolons, inside one pair of brackets.
      TABLE = /\A\[([^\[\];]*;[^\[\]]*)\];?\s*\z/
      # NumPy lines up imaginary parts with spaces.
      COMPLEX_GAP = /(\.\d*(?:e[-+]\d+)?) +(?=[-+][\d.]+(?:e[-+]\d+)?j)/

      List = Struct.new(:line, :lists, :words)

      # The shape and the rows of words, or nil if the text is not a list.
      def self.read(text)
        opening = OPENING.match(text) or return
        lines_before = opening[0].count("\n")
        body = opening.post_match.sub(CLOSING, "")
        return new.read(body, lines_before + 1) unless body.match?(TABLE)

        Table.new(decimal: nil, split2d: /[;\n]/).read(("\n" * lines_before) + body[TABLE, 1])
      end

      def read(text, line)
        open = [List.new(line, [], [])]
        text.scan(/[\[\]]|[^\[\]]+/) do |part|
          case part
          when "[" then open << List.new(line, [], []).tap { |list| open.last.lists << list }
          when "]" then open.size > 1 ? open.pop : Parsing.fail_at(line, "a ] closes nothing")
          else add_words(open.last, part, line)
          end
          line += part.count("\n")
        end
        Parsing.fail_at(open.last.line, "a [ is never closed") if open.size > 1
        level_by_level(open.first)
      end

      private

      def add_words(list, text, first_line)
        text.gsub(COMPLEX_GAP, '\1').each_line.with_index(first_line) do |line_text, line|
          words = line_text.strip.delete_prefix(",").strip.split(/\s*,\s*|\s+/) - [SKIPPED]
          Parsing.fail_at(line, '"..." stands for values that were not printed') if words.include?("...")
          list.words << Row.new(words, line) unless words.empty?
        end
      end

      def level_by_level(top)
        level = top.words.empty? && top.lists.one? ? top.lists : [top]
        shape = []
        loop do
          nested = level.any? { |list| list.lists.any? }
          shape << common_length(level, nested)
          return [shape, level.flat_map(&:words)] unless nested

          level = level.flat_map(&:lists)
        end
      end

      def common_length(level, nested)
        stray = level.flat_map(&:words).first if nested
        Parsing.fail_at(stray.line, "#{stray.content.first.inspect} stands where a list should") if stray
        lengths = level.map { |list| nested ? list.lists.size : list.words.sum { |row| row.content.size } }
        odd = lengths.index { |length| length != lengths.first } or return lengths.first
        Parsing.fail_at(level[odd].line, "a list of #{lengths[odd]}, but the first like it has #{lengths.first}")
      end
    end
  end
end
