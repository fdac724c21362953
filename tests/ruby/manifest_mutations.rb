# frozen_string_literal: true

# Damages a manifest's graphs in ways that often still parse, so that they reach the checker and the planner.
class ManifestMutations
  NUMBERS = %w[0 1 2 3 4 5 8 16 17 64 65 1024 -1 -4 2147483648 72057594037927936 9223372036854775807 1? 4? 2+1
               9-1].freeze
  DTYPES = %w[Bit Int8 Int32 Int64 UInt8 UInt64 SFloat DFloat SComplex DComplex HFloat BFloat].freeze
  OPERATIONS = %w[Add Mul Min Max Copy Cast BitCast Select Exp And Shl PowInt Ldexp Real MakeComplex Fma RandomBits Eq
                  Load Store Reduce Literal Param Index MatMul Sort Scan BinCount Positions].freeze
  KINDS = %w[stored constant iota map reduce take update put call].freeze
  FLAGS = ["across", "addresses", "output", "axis 0", "option 1", "at 0", "by [0]", "(%0)", "(none)"].freeze

  def initialize(text, seed:)
    @graphs = text.scan(/^graph.*?^end\n/m)
    @random = Random.new(seed)
  end

  def next
    graph = Array.new(1 + @random.rand(2)).inject(pick(@graphs)) { |text, _| mutate(text) }
    "fumo manifest 1\n#{graph}"
  end

  private

  def pick(list) = list.sample(random: @random)

  def mutate(text)
    case @random.rand(9)
    when 0, 1 then replace(text, /(?<![%\w])-?\d+/, NUMBERS)
    when 2 then replace(text, Regexp.union(DTYPES), DTYPES)
    when 3 then replace(text, /(?<=map |reduce |call )\w+/, OPERATIONS)
    when 4 then replace(text, Regexp.union(KINDS), KINDS)
    when 5 then replace(text, /(?<=\(%)\d+/, %w[0 1 2 3 4 5])
    when 6 then replace(text, /(?<=\])|(?<=\))$/, FLAGS.map { |flag| " #{flag}" })
    when 7 then replace(text, / output| across| by \[.*?\]| \(.*?\)/, [""])
    else text.dup.tap { |copy| copy.setbyte(@random.rand(copy.bytesize), @random.rand(128)) }
    end
  end

  # One occurrence of something that matches, or all of its occurrences, which keeps more of the graph consistent.
  def replace(text, pattern, choices)
    old = pick(text.scan(pattern)) or return text
    new = pick(choices)
    odds = pick([1.0, 0.2])
    text.gsub(pattern) { |found| found == old && @random.rand < odds ? new : found }
  end
end
