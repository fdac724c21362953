# frozen_string_literal: true

module Fumo
  # A number that may not have been computed yet. The extension keeps arithmetic on it lazy; everything here reads
  # it, through `extract_cpu`, and answers as the Ruby number does.
  class Scalar < Numeric
    # What Numeric, Comparable and Object would otherwise answer for the wrapper itself.
    READERS = %i[
      % abs2 angle arg between? ceil clamp conj conjugate denominator div divmod fdiv finite? floor hash i imag
      imaginary infinite? inspect magnitude modulo negative? nonzero? numerator phase polar positive? quo real rect
      rectangular remainder round step to_c to_json to_s truncate zero?
    ].freeze
    private_constant :READERS

    READERS.each do |name|
      class_eval <<~RUBY, __FILE__, __LINE__ + 1
        def #{name}(...) = read_and_call(:#{name}, ...) # def round(...) = read_and_call(:round, ...)
      RUBY
    end

    def eql?(other) = extract_cpu.eql?(Scalar.plain(other))

    # Marshal and YAML store the number, so what they load is a Ruby number.
    def _dump(_depth) = Marshal.dump(extract_cpu)
    def self._load(bytes) = Marshal.load(bytes) # rubocop:disable Security/MarshalLoad
    def encode_with(coder) = coder.represent_object(nil, extract_cpu)

    # `value`, or the number that it stands for.
    def self.plain(value) = value.is_a?(Scalar) ? value.extract_cpu : value

    private

    def read_and_call(name, *arguments, **options, &block)
      extract_cpu.public_send(name, *arguments.map { |argument| Scalar.plain(argument) }, **options, &block)
    end

    def method_missing(name, *arguments, **options, &block)
      respond_to_missing?(name, false) ? read_and_call(name, *arguments, **options, &block) : super
    end

    # Asks the class, not the value: Ruby probes for `to_ary` and the like all the time, and must not cause a read.
    def respond_to_missing?(name, _include_private) = number_class.public_method_defined?(name)

    def number_class
      return Integer if integer?

      real? ? Float : Complex
    end
  end
end
