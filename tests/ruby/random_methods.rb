# frozen_string_literal: true

# The source of random calls of compound and rarer methods, for RandomProgram. Each takes an array that is no Bit.
module RandomMethods
  private

  def editing(array)
    along = axis(array)
    place = below(array.shape[along])
    choices = ["diff(axis: #{along})", "swapaxes(#{along}, #{axis(array)})", "transpose.dup", "swap_byte.swap_byte",
               "then { |a| a.class.from_binary(a.to_binary, a.shape) }"]
    choices += ["split([#{place}], axis: #{along}).last", "delete(#{place}, #{along})"] if place > 0
    choices += ["triu(#{below(5) - 2})", "tril", "rot90(#{below(4)})", "transpose + 1"] if array.shape.size > 1
    choices += ["repeat(2, axis: #{along})", "insert(#{place}, [7])"] if array.size < 20_000
    count = 1 + below(12)
    choices << "at(#{array.shape.map { |length| places(length, count, repeats: true) }.join(", ")}).dup"
    "#{array.name}.#{pick(choices)}"
  end

  # A reduction or an element, which under Fumo stays on the device, as an operand or an index.
  def with_scalar(array)
    other = any
    source = other.type == :Bit ? "#{other.name}.count_true" : "#{ordered(other)}.#{pick(%w[max_index argmin])}"
    pick(["#{array.name}[#{source} % #{array.shape[0]}, false]", "#{array.name} - #{element(array)}",
          "#{array.name} + #{summable(array)}.sum"])
  end

  # Two results of one call.
  def pair(array)
    source = pick(["#{ordered(array)}.minmax(axis: #{axis(array)})", "#{mask(array)}.where2",
                   array.whole? ? "#{array.name}.divmod(#{1 + below(9)})" : "#{ordered(array)}.modf"])
    "#{source}.then { |a, b| keep(#{below(RandomProgram::SLOTS)}, a); b }"
  end

  def statistic(array)
    return reduction(array) if @portable

    pick(["#{array.name}.#{pick(%w[sum mean var prod])}(axis: #{axes(array)}, nan: true)",
          "#{ordered(array)}.#{pick(%w[min max ptp median max_index])}(axis: #{axis(array)}, nan: true)",
          "#{array.name}.cumsum(axis: #{axis(array)}, nan: true)", "#{array.name}.poly(1, 2, #{number(array)})",
          "#{ordered(array)}.percentile(#{below(101)}, axis: #{axis(array)})",
          "#{ordered(array)}.argsort(axis: #{axis(array)})"])
  end

  # What Numo lacks.
  def named(array)
    return editing(array) if @portable

    along = axis(array)
    floats = array.whole? || array.complex? ? converted(array, :SFloat) : array.name
    indices = "(#{converted(array, :UInt8)} % #{array.shape[along].clamp(..255)})"
    pick(["#{floats}.softmax(axis: #{along})", "#{floats}.logsumexp(axis: #{axes(array)})",
          "#{floats}.then { |a| a.layer_norm(*[a.class.ones(a.shape[-1])] * 2) }",
          "#{floats}.quantize_symmetric.first", "xm::NMath.#{pick(%w[gelu silu sigmoid softplus])}(#{floats})",
          "xm.select(#{mask(array)}, #{array.name}, #{operand(array)})",
          "#{array.name}.take_along_axis(#{indices}, axis: #{along})",
          "#{array.name}.scatter_add(#{indices}, #{array.name}, axis: #{along})",
          "#{ordered(array)}.top_k(#{1 + below(array.shape[along].clamp(..9))}, axis: #{along}).last"])
  end

  # An array whose range Fumo knows is perhaps written, and then used where a value outside that range must raise.
  def recheck(array = any)
    before = pick(["evaluate(a)", "read(a)", "read(9 / a)", "collect"])
    write = "a[#{one_in(2) ? below(array.size) : span(array.size, part_of(array.size))}] = #{pick([0, 2, 5])}"
    use = pick(["9 / a", "xm::Int8.new(5).seq[a.flatten]"])
    "((#{converted(array, :Int32)} & 3) + 1).then { |a| #{before}; #{write}; read(#{use}) }"
  end

  # Methods that change their receiver.
  def change(array = any)
    return write_part(array) if array.type == :Bit

    view = "#{array.name}[#{part(array.shape).first}]"
    choices = ["#{view}.fill(#{below(9)})", "#{view}.seq(#{below(9)})", "#{view}.inplace.#{pick(%w[-@ conj])}",
               "#{array.name} = #{array.name}.dup.reshape!(#{array.size})"]
    choices << "#{view}.#{array.complex? ? "imag = #{below(9)}" : "inplace.clip(2, 40)"}"
    choices << "#{view}.inplace.sort(axis: #{axis(array)})" unless array.complex?
    return pick(choices) if @portable

    pick([*choices, "#{view}.rand(9)", "#{view}.inplace.cumsum(axis: #{axis(array)})",
          "#{array.name}.store_binary(#{array.name}.reverse.to_binary)"])
  end
end
