# frozen_string_literal: true

require_relative "program_runner"
require_relative "program_worker"
require_relative "random_expressions"
require_relative "random_loops"
require_relative "random_methods"
require_relative "random_misuse"
require_relative "random_subscripts"

# A seeded random program of expressions, views of views, overlapping and indexed writes, loops, reads and
# collections. Each line of Ruby is run as it is written, since the next depends on its shape and type.
class RandomProgram
  include RandomExpressions
  include RandomLoops
  include RandomMethods
  include RandomMisuse
  include RandomSubscripts

  TYPES = %i[Int8 Int16 Int32 Int64 UInt8 UInt16 UInt32 UInt64 SFloat DFloat SComplex DComplex SFloat DFloat].freeze
  # Around the widths of vectors, warps and blocks, and the limits of immediate work and of rows in registers.
  EXTENTS = [1, 2, 3, 4, 7, 8, 16, 31, 33, 64, 67, 129, 256, 516, 1023, 1025, 4096, 4100, 20_000, 70_001].freeze
  STEPS = %i[create view view compute compute compute compute compute write_part write_part write_whole write_masked
             write_element write_flat update change recheck repeat stencil solver misuse read].freeze
  SLOTS = 4

  Known = Struct.new(:name, :type, :shape) do
    def size = shape.inject(:*)
    def whole? = type.match?(/Int|Bit/)
    def complex? = type.end_with?("Complex")
  end

  attr_reader :seed, :namespace, :lines

  def initialize(seed, portable: false, sizes: 1..80_000, steps: nil)
    @seed = seed
    @random = Random.new(seed)
    @portable = portable
    @namespace = portable || one_in(2) ? Numo : Fumo
    @runner = ProgramRunner.new(@namespace)
    @lines = []
    @shape = random_shape(sizes)
    @type = any_type
    2.times { |slot| add(create(slot)) }
    # A program of few kinds of step finds what needs many of one kind.
    steps ||= one_in(2) ? STEPS : Array.new(4) { pick(STEPS) }
    (6 + below(14)).times { add(send(pick(steps))) }
    @runner.v.each_with_index { |array, slot| add("read(v[#{slot}])") if array }
  end

  def results = @runner.results

  private

  def below(count) = @random.rand(count)
  def one_in(count) = below(count).zero?
  def pick(list) = list[below(list.size)]
  def any_type = pick(@portable ? TYPES : TYPES + %i[HFloat BFloat])

  def add(line)
    @lines << line
    @runner.run(line)
  end

  def random_shape(sizes)
    room = sizes.end
    shape = Array.new(1 + below(3)) { pick(EXTENTS.select { |extent| extent <= room }).tap { |extent| room /= extent } }
    sizes.cover?(shape.inject(:*)) ? shape.shuffle(random: @random) : random_shape(sizes)
  end

  def known
    @runner.v.each_with_index.filter_map do |array, slot|
      Known.new("v[#{slot}]", array.class.name[/\w+\z/].to_sym, array.shape) if array
    end
  end

  def any = pick(known)

  def create(slot = below(SLOTS))
    type = "xm::#{one_in(4) ? any_type : @type}"
    choices = ["counted(#{type}, #{@shape}, #{1 + below(50)})", "given(#{type}, #{@shape}, #{below(50)})"] * 2
    choices << "#{type}.ones(#{@shape})"
    choices << "#{type}.new(#{@shape}).rand(9)" unless @portable
    "v[#{slot}] = #{pick(choices)}#{" * 0.37" if type.match?(/Float|Complex/) && one_in(2)}"
  end

  def view = "keep(#{below(SLOTS)}, #{random_view(any)})"

  def compute(array = any)
    "keep(#{below(SLOTS)}, #{array.type == :Bit ? logic(array) : send(pick(EXPRESSIONS), array)})"
  end

  def value(array, shape)
    return below(2) if one_in(5)
    return "apart(#{partner(array, shape)})" if array.type == :Bit || one_in(2)

    "(#{partner(array, shape)} #{pick(%w[+ -])} #{operand(array, shape)})"
  end

  def write_part(array = any)
    subscripts, shape = part(array.shape, repeats: true)
    "#{array.name}[#{subscripts}] = #{value(array, shape)}"
  end

  # One subscript for all axes, so that the part may start and end inside a row.
  def write_flat(array = any)
    subscript, shape = part([array.size])
    "#{array.name}[#{subscript}] = #{value(array, shape)}"
  end

  def write_whole(array = any) = "#{array.name}.store(#{value(array, array.shape)})"
  def write_element(array = any) = "#{element(array)} = #{one_in(2) ? below(2) : element(array)}"

  def write_masked(array = any)
    array.type == :Bit ? write_element(array) : "#{array.name}[#{mask(array)}] = #{number(array)}"
  end

  def update(array = any)
    return write_part(array) if array.type == :Bit

    subscripts, shape = part(array.shape)
    "#{array.name}[#{subscripts}].inplace #{pick(%w[+ -])} #{value(array, shape)}"
  end

  def read
    return "collect" if one_in(12)

    pick(["read(#{any.name})", "read(#{element(any)})", "evaluate(#{any.name}, #{any.name})"])
  end
end
