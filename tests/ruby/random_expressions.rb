# frozen_string_literal: true

# The source of random computations, for RandomProgram. Each takes an array. A portable program has only those whose
# bits every back end and the real Numo agree on.
module RandomExpressions
  EXPRESSIONS = %i[arithmetic arithmetic arithmetic division function conversion comparison reduction reduction
                   normalised scan ordering product rearrangement selection iteration editing editing
                   with_scalar pair statistic named].freeze
  MATH = %w[sin cos tanh exp log erf sqrt atan cbrt log1p].freeze

  private

  def number(array) = array.whole? || one_in(2) ? below(9) : below(64) / 8.0
  def operand(array, shape = array.shape) = one_in(4) ? number(array) : partner(array, shape)
  def axis(array) = below(array.shape.size)
  def axes(array) = pick([axis(array), axis(array), [axis(array), axis(array)].uniq, nil]).inspect

  # Often a view of the same array, so that reads and writes overlap.
  def partner(array, shape)
    other = one_in(3) ? array : any
    view = fitted(other, shape)
    other.type == array.type || (!@portable && one_in(2)) ? view : converted(other, array.type, view)
  end

  def converted(array, type, source = array.name)
    return "#{source}.ne(0)" if type == :Bit && array.type != :Bit

    source = "#{source}.real" if array.complex? && !type.end_with?("Complex")
    # A float outside an integer type's range has no defined value there.
    source = "tame(#{source})" if !array.whole? && type.match?(/Int/)
    "xm::#{type}.cast(#{source})"
  end

  # The array, or in a portable program small whole numbers of its type, which add up exactly in any order.
  def summable(array)
    return array.name if array.whole? || !@portable

    "xm::#{array.type}.cast(#{converted(array, :Int8)} & 3)"
  end

  def ordered(array) = array.complex? ? "#{array.name}.real" : array.name

  def arithmetic(array)
    operators = array.whole? ? %w[+ - * & | ^] : %w[+ - *]
    operators -= ["*"] if @portable && array.complex?
    "(#{array.name} #{pick(operators)} #{operand(array)})"
  end

  def division(array)
    return "#{array.name} #{pick(%w[/ % **])} #{operand(array)}" unless @portable
    return arithmetic(array) if array.complex?
    return "#{array.name} / (#{partner(array, array.shape)}.abs + 1)" unless array.whole?

    "#{array.name} #{pick(%w[/ % >> <<])} (#{partner(array, array.shape)} & 3 | #{one_in(8) ? 0 : 1})"
  end

  def function(array)
    return "xm::NMath.#{pick(MATH)}(#{array.name})" if !@portable && one_in(2)
    return "#{array.name}.#{pick(%w[conj real imag -@])}" if array.complex?
    return "xm::#{array.type}.#{pick(%w[maximum minimum])}(#{array.name}, #{operand(array)})" if one_in(4)

    "#{array.name}.#{pick(%w[abs -@ square sign floor ceil round clip(2,40)])}"
  end

  def conversion(array) = converted(array, any_type)
  def comparison(array) = "#{array.name}.#{pick(array.complex? ? %w[eq ne] : %w[eq ne gt le])}(#{operand(array)})"

  def reduction(array, keep: one_in(2), along: axes(array))
    options = "(axis: #{along}, keepdims: #{keep})"
    case below(@portable ? 3 : 5)
    when 0 then "#{summable(array)}.sum#{options}"
    when 1 then "#{ordered(array)}.#{pick(%w[min max])}#{options}"
    when 2 then keep ? "#{summable(array)}.sum#{options}" : extreme_place(array)
    else "#{array.name}.#{pick(%w[mean var stddev rms prod ptp sum])}#{options}"
    end
  end

  def extreme_place(array) = "#{ordered(array)}.#{pick(%w[argmax argmin max_index min_index])}(axis: #{axis(array)})"
  def normalised(array) = "#{array.name} - #{reduction(array, keep: true)}"
  def scan(array) = "#{summable(array)}.#{@portable || !one_in(4) ? "cumsum" : "cumprod"}(axis: #{axis(array)})"

  def ordering(array)
    "#{ordered(array)}.#{pick(@portable ? %w[sort] : %w[sort sort_index median])}(axis: #{axis(array)})"
  end

  def product(array)
    source = summable(array)
    return "#{source}.mulsum(#{source}.reverse, axis: #{axis(array)})" if array.shape.size != 2 || one_in(3)

    "#{source}.dot(#{source}[#{span(array.shape[0], [array.shape[0], 1 + below(9)].min)}, true].transpose)"
  end

  def rearrangement(array)
    rows = array.size.gcd(pick([1, 2, 12, 16]))
    choices = ["dup", "reshape(#{rows}, #{array.size / rows})", "reshape(#{array.size / rows}, #{rows})",
               "then { |a| Marshal.load(Marshal.dump(a)) }",
               "then { |a| a[#{part(array.shape, repeats: true)[0]}].dup }"]
    choices += ["concatenate(#{array.name}.reverse, axis: #{axis(array)})", "dup.tile(2)"] if array.size < 20_000
    "#{array.name}.#{pick(choices)}"
  end

  def selection(array)
    pick([-> { "#{array.name}[#{mask(array)}]" }, -> { "#{mask(array)}.where" },
          -> { "(#{converted(array, :Int32)} & 63).flatten.bincount" }]).call
  end

  def mask(array) = "#{ordered(array)}.#{pick(%w[gt le ne])}(#{number(array)})"

  def iteration(array)
    return arithmetic(array) if array.size > 3000

    "#{array.name}.map { |x| #{"#{element(any)} = 1; " if !@portable && one_in(2)}x / 2 }"
  end

  def logic(array)
    pick([-> { "(#{array.name} #{pick(%w[& | ^])} #{partner(array, array.shape)})" }, -> { "(~#{array.name})" },
          -> { "#{array.name}.#{pick(%w[count_true count_false all? any?])}(axis: #{axis(array)})" },
          -> { "#{array.name}.where" }, -> { conversion(array) }, -> { conversion(array) }]).call
  end
end
