# frozen_string_literal: true

# The 16-bit floats by their definition, in exact arithmetic.
module HalfReference
  # Significant bits, and the exponent of the least normal number.
  FORMATS = { HFloat: [11, -14], BFloat: [8, -126] }.freeze

  module_function

  # The nearest value of the dtype `name`, with ties to even.
  def round(name, value)
    return value.to_f if value.zero? || !value.finite?

    bits, least = FORMATS.fetch(name)
    step = 2r**([Math.frexp(value).last - 1, least].max + 1 - bits)
    size = (value.to_r.abs / step).round(half: :even) * step
    (size >= 2**(2 - least) ? Float::INFINITY : size.to_f) * (value < 0 ? -1.0 : 1.0)
  end

  def decode(name, pattern)
    bits, least = FORMATS.fetch(name)
    field, fraction = (pattern & 0x7FFF).divmod(2**(bits - 1))
    size = if field == 3 - 2 * least then fraction.zero? ? Float::INFINITY : Float::NAN
           elsif field.zero? then Math.ldexp(fraction, least + 1 - bits)
           else
             Math.ldexp(fraction + 2**(bits - 1), field + least - bits)
           end
    pattern < 0x8000 ? size : -size
  end
end
