# frozen_string_literal: true

require "json"

module GPT2
  # A word starts as its bytes, and pairs of neighbours are merged in the order that training found them (BPE).
  class Tokenizer
    END_OF_TEXT = "<|endoftext|>"
    WORD = /'(?:s|t|re|ve|m|ll|d)| ?\p{L}+| ?\p{N}+| ?[^\p{Space}\p{L}\p{N}]+|\p{Space}+(?!\P{Space})|\p{Space}+/
    # The vocabulary spells each byte with a visible character: itself where it can, else one from U+0100 on.
    visible = [*33..126, *161..172, *174..255]
    BYTES = visible.to_h { |byte| [byte, byte] }.merge(([*0..255] - visible).each.with_index(256).to_h.invert)
                   .transform_keys { |code| code.chr(Encoding::UTF_8) }.freeze
    LETTERS = BYTES.invert.freeze

    def initialize(folder)
      @ids = JSON.parse(File.read(File.join(folder, "vocab.json"), encoding: Encoding::UTF_8))
      @tokens = @ids.invert
      merges = File.readlines(File.join(folder, "merges.txt"), encoding: Encoding::UTF_8).grep_v(/\A#version/)
      @ranks = merges.map(&:split).each_with_index.to_h
    end

    def encode(text)
      text.dup.force_encoding(Encoding::UTF_8).scrub.split(/(#{Regexp.escape(END_OF_TEXT)})/o).flat_map do |part|
        tokens = part == END_OF_TEXT ? [part] : part.scan(WORD).flat_map { |word| tokens_of(word) }
        @ids.fetch_values(*tokens)
      end
    end

    # A token may hold only part of a character.
    def bytes_of(id) = @tokens.fetch(id).each_char.map { |letter| BYTES.fetch(letter) }.pack("C*")

    private

    def tokens_of(word)
      parts = LETTERS.values_at(*word.bytes)
      loop do
        _, at = parts.each_cons(2).with_index.filter_map { |pair, index| [@ranks[pair], index] if @ranks[pair] }.min
        return parts unless at

        parts[at, 2] = parts[at] + parts[at + 1]
      end
    end
  end
end
