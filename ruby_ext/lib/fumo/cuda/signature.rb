# frozen_string_literal: true

module Fumo
  module CUDA
    # The parameters of a user's kernel, such as "T x, raw float32 y", and what a call's arguments make of them.
    class Signature
      Parameter = Struct.new(:type_name, :name, :raw, :output)

      # The value is a number, an array, or nil for an output that the call is to make.
      Argument = Struct.new(:parameter, :value, :type) do
        def name = parameter.name
        def output? = parameter.output
        def number? = value.is_a?(Numeric)
        # Whether the kernel finds its elements for it.
        def walked? = !parameter.raw && !number?
      end

      SYNTAX = /\A(?<raw>raw\s+)?(?<type>\w+)\s+(?<name>[A-Za-z]\w*)\z/

      attr_reader :parameters

      def initialize(inputs, outputs, reserved:)
        @inputs = parse(inputs, false)
        @parameters = @inputs + parse(outputs, true)
        letters = @parameters.map(&:type_name).uniq.reject { |name| ElementType::BY_NAME.key?(name) }
        clash, = (reserved + letters + @parameters.map(&:name)).tally.find { |_, uses| uses > 1 }
        raise ArgumentError, "the name #{clash} is #{reserved.include?(clash) ? "reserved" : "used twice"}" if clash
      end

      # An Argument for each parameter.
      def bind(values)
        unless values.size == @inputs.size || values.size == parameters.size
          raise ArgumentError, "wrong number of arguments (given #{values.size}, expected #{@inputs.size}, " \
                               "or #{parameters.size} with the outputs)"
        end

        arguments = parameters.map { |parameter| Argument.new(parameter) }
        values.zip(arguments) { |value, argument| argument.value = checked(value, argument.parameter) }
        assign_types(arguments)
      end

      private

      def parse(text, output)
        Access.string(text).split(",").map do |part|
          match = SYNTAX.match(part.strip) or
            raise ArgumentError, "cannot read the parameter #{part.strip.inspect}; write it as \"T x\" or \"raw T x\""
          Parameter.new(checked_type(match[:type]), match[:name], !match[:raw].nil?, output).freeze
        end
      end

      def checked_type(name)
        return name if name.match?(/\A[A-Za-z]\z/) || ElementType::BY_NAME.key?(name)

        raise ArgumentError, "#{name} is not a type; use a letter, or one of #{ElementType::BY_NAME.keys.join(", ")}"
      end

      def checked(value, parameter)
        return value if Access.array?(value)
        raise TypeError, "the output #{parameter.name} must be an array, not #{value.class}" if parameter.output
        return value if value.is_a?(Integer) || value.is_a?(Float)

        raise TypeError, "#{parameter.name} must be an array, an Integer or a Float, not #{value.class}"
      end

      # Arrays decide a letter. One that only numbers reach is the widest type of their kind.
      def assign_types(arguments)
        arrays = arguments.select { |argument| Access.array?(argument.value) }
        letters = arrays.each_with_object({}) { |argument, found| match_array(argument, found) }
        arguments.each do |argument|
          name = argument.parameter.type_name
          argument.type = ElementType::BY_NAME[name] || letters[name] || type_of_numbers(name, arguments)
        end
      end

      def match_array(argument, letters)
        name = argument.parameter.type_name
        given = ElementType.of_array(argument.value)
        wanted = ElementType::BY_NAME[name] || (letters[name] ||= given)
        return if wanted == given

        raise TypeError, "#{argument.name} is a #{given.dtype}, but its type #{name} stands for #{wanted.dtype}"
      end

      def type_of_numbers(letter, arguments)
        numbers = arguments.filter_map { |argument| argument.value if argument.parameter.type_name == letter }
        raise ArgumentError, "no argument decides the type #{letter}; pass the outputs too" if numbers.empty?

        ElementType.of_number(numbers.grep(Float).first || numbers.first)
      end
    end
  end
end
