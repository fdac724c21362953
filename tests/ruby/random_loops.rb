# frozen_string_literal: true

# The source of random loops, for RandomProgram. Plans learn from a loop, and its kernels reach the compiler.
module RandomLoops
  private

  def repeat
    array = any
    body = Array.new(1 + below(3)) { send(pick(%i[write_part write_element update]), one_in(2) ? array : any) }
    turns(array, body)
  end

  # Steps in time, each of which reads the one before at neighbouring points.
  def stencil(array = any)
    return repeat if array.type == :Bit

    margins = array.shape.map { |length| length > 4 ? pick([0, 1, 1, 1, 2]) : 0 }
    fields = [array, *known.select { |other| other.type == array.type && other.shape == array.shape }.first(1)]
    return "#{2 + below(3)}.times { #{array.name} = #{neighbours([array], margins)} }" if shrinks?(array)

    body = fields.map { |field| stencil_step(field, margins, neighbours(fields, margins)) }
    body << write_part(array) if one_in(4)
    turns(array, body)
  end

  def shrinks?(array) = array.shape.all? { |length| length <= 4 || length > 20 } && one_in(5)

  def stencil_step(array, margins, value)
    inside = window(margins) { 0 }
    pick(["#{array.name}[#{inside}] = #{value}", "#{array.name}[#{inside}].inplace + #{value}",
          "#{array.name} = #{array.name}.dup.tap { |a| a[#{inside}] = #{value} }",
          "#{array.name} = #{array.name}.new_zeros.tap { |a| a[#{inside}] = #{value} }"])
  end

  def neighbours(fields, margins)
    terms = Array.new(2 + below(4)) { "#{pick(fields).name}[#{window(margins) { |most| below(2 * most + 1) - most }}]" }
    sum = terms.inject { |source, term| "#{source} #{pick(%w[+ -])} #{term}" }
    fields[0].whole? || fields[0].complex? ? "(#{sum})" : "((#{sum}) * 0.25)"
  end

  # The block gives the shift along an axis.
  def window(margins)
    margins.map { |margin| yield(margin).then { |shift| "#{margin + shift}..#{shift - margin - 1}" } }.join(", ")
  end

  # State that passes through several kernels a turn, with scalars and offsets that change.
  def solver(array = any)
    return repeat if array.type == :Bit || array.complex?

    name = array.name
    body = Array.new(1 + below(4)) do
      along = axis(array)
      pick(["#{name} = #{name} + turn - #{name}.max(axis: #{along}, keepdims: true)",
            "#{name} = #{name}.reverse(#{along}) - #{name}[turn % #{array.size}]",
            "#{name} = #{name} + #{operand(array)}",
            "#{name}[turn % #{array.shape[0]}, false] = #{name}[-1 - turn % #{array.shape[0]}, false] + turn"])
    end
    turns(array, body)
  end

  def turns(array, body)
    body << pick(["read(#{element(array)})", "evaluate(#{array.name})"]) if one_in(2)
    "#{2 + below(one_in(4) ? 12 : 4)}.times { |turn| #{body.join("; ")} }"
  end
end
