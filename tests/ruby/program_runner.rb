# frozen_string_literal: true

require "digest"

# Runs the lines of a random program, and notes what they read and raise. It works with the real Numo too.
class ProgramRunner
  # The arrays that the lines name.
  attr_reader :v
  attr_reader :results

  # An eager runner computes every array after each line, so that nothing is pending at a write.
  def initialize(namespace, eager: false, collects: true)
    @xm = namespace
    @eager = eager
    @collects = collects
    @v = []
    @results = []
    xm::NArray.srand(1)
  end

  def run(line)
    instance_eval(line)
    Fumo.eval(*v.compact) if @eager
  rescue StandardError, NotImplementedError, NoMemoryError => e
    raise if e.class.name.match?(/InternalError|BackendError|CUDA::(?!OutOf)/)

    @results << e.class.name.sub("Fumo::CUDA::OutOf", "No")
  end

  private

  attr_reader :xm

  # Small whole numbers, pending.
  def counted(type, shape, step) = type.cast((xm::Int32.new(*shape).seq * step % 101) + (signed?(type) ? -50 : 0))

  # Small whole numbers, on the host.
  def given(type, shape, seed)
    type.cast(xm::UInt8.from_binary(Random.new(seed).bytes(shape.inject(:*)), shape) % 100)
  end

  # Floats that every integer type can hold.
  def tame(array) = array.abs.clip(0, 100).tap { |tamed| tamed[tamed.isnan] = 0 }

  def signed?(type) = !type.name.match?(/UInt/)

  # Numo writes as it reads, where Fumo reads a value in full first.
  def apart(array) = defined?(Fumo) ? array : array.dup

  def collect = @collects && GC.start(full_mark: false)
  def evaluate(*arrays) = defined?(Fumo) && Fumo.eval(*arrays)

  def keep(slot, value)
    value.is_a?(xm::NArray) && value.ndim.positive? && !value.empty? ? v[slot] = value : read(value)
  end

  # Reads what is small enough.
  def glance(value)
    return value.first(4).each { |item| glance(item) } if value.is_a?(Array)

    read(value.is_a?(xm::NArray) && (value.size > 100_000 || value.is_a?(xm::RObject)) ? value.shape : value)
  end

  def read(value)
    @results << case value
                when xm::NArray then [value.class.name, value.shape, value.empty? || digest(value)]
                when Array then value.map { |item| plain(item) }
                else plain(value)
                end
  end

  def plain(number)
    number = number.extract_cpu if number.respond_to?(:extract_cpu)
    (number.is_a?(Numeric) ? number + 0 : number).inspect.gsub("-0.0", "0.0").gsub("-NaN", "NaN")
  end

  # The bits of a NaN are unspecified, and so is which zero a maximum or a sort gives.
  def digest(array)
    return plain(array.extract) if array.ndim.zero? # Numo's `to_binary` crashes on such a view.

    case array.class.name
    when /Bit/ then digest(xm::UInt8.cast(array))
    when /Int/ then Digest::MD5.hexdigest(array.to_binary)
    when /Complex/ then digest(array.real) + digest(array.imag)
    else
      values = xm::DFloat.cast(array.class.from_binary(array.to_binary, [array.size])).to_a
      Digest::MD5.hexdigest(values.map! { |value| value.nan? ? 0.123 : value + 0.0 }.pack("d*"))
    end
  end
end
