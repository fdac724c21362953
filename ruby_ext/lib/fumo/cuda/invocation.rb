# frozen_string_literal: true

module Fumo
  module CUDA
    # The arguments of a call that is being planned. Arrays that the call will make are represented by unallocated ones.
    class Invocation
      attr_reader :arguments, :space, :copied_positions

      def initialize(arguments)
        @arguments = arguments
        @space = arguments.map(&:value).find { |value| Access.array?(value) }&.send(:namespace) || any_namespace
        @made = arguments.select { |argument| argument.value.nil? }.map(&:name)
        @copied_positions = []
      end

      def inputs = arguments.reject(&:output?)
      def outputs = arguments.select(&:output?)
      def walked = arguments.select(&:walked?)
      def makes?(argument) = @made.include?(argument.name)

      # Whether the kernel must give every element of this output a value.
      def overwrites?(argument) = argument.walked? && makes?(argument)

      # Nil if there are no arrays among them.
      def broadcast_shape(among)
        shapes = among.filter_map { |argument| argument.value&.shape if argument.walked? }
        return shapes.first if shapes.uniq.size <= 1

        (-shapes.map(&:size).max...0).map do |axis|
          extents = shapes.filter_map { |shape| shape[axis] }.uniq - [1]
          raise ArgumentError, "the shapes #{shapes.map(&:inspect).join(", ")} do not broadcast" if extents.size > 1

          extents.first || 1
        end
      end

      def make_outputs(shape)
        outputs.each do |output|
          array = output.value ||= output.type.class_in(space).new(*shape)
          if output.parameter.raw
            raise ArgumentError, "the raw output #{output.name} is not contiguous" unless in_a_run?(array)
          elsif array.shape != shape
            raise ArgumentError, "the output #{output.name} has the shape #{array.shape}, not #{shape}"
          end
        end
      end

      # Has the inputs copied that the kernel cannot read where they are: raw ones with gaps, and those that it
      # writes meanwhile. With `pointwise`, a thread may read the very element that it writes.
      def isolate_inputs(pointwise:)
        written = outputs.reject { |output| makes?(output) }.map { |output| place_of(output) }
        inputs.each_with_index do |input, position|
          next if input.number?

          place = place_of(input)
          others = written.select { |other| other[:storage] == place[:storage] }
          clashes = pointwise && place[:walk] ? others.any? { |other| other != place } : others.any?
          next unless clashes || (input.parameter.raw && !in_a_run?(input.value))

          @copied_positions << position
          input.value = input.type.class_in(space).new(*input.value.shape)
        end
      end

      # An array's strides along the axes of a broadcast shape.
      def strides(argument, rank)
        own, = Native::Devices.lent_layout(argument.value)
        Array.new(rank - own.size, 0) + own.zip(argument.value.shape).map { |stride, extent| extent == 1 ? 0 : stride }
      end

      # How Native::GPU.launch is to treat each argument.
      def accesses
        arguments.map do |argument|
          next :read unless argument.output?

          overwrites?(argument) ? :overwrite : :write
        end
      end

      # All that the kernel's source depends on, besides shapes.
      def variant = arguments.map { |argument| [argument.type.name, argument.number?, overwrites?(argument)] }

      private

      def any_namespace
        spaces = %i[Cumo Fumo Numo].filter_map { |name| Object.const_get(name) if Object.const_defined?(name) }
        spaces.find { |space| space.const_defined?(:NArray, false) && space::NArray < Mixins::ArrayMethods }
      end

      def in_a_run?(array) = array.empty? || array.contiguous?

      def place_of(argument)
        strides, storage, offset = Native::Devices.lent_layout(argument.value)
        { storage: storage, walk: ([argument.value.shape, strides, offset] if offset && argument.walked?) }
      end
    end
  end
end
