# frozen_string_literal: true

module Fumo
  module CUDA
    # All that a kernel's call does, worked out once for arguments of the same types and layouts.
    class CallPlan
      # `extra` are the values that follow the arguments and scratch arrays.
      Launch = Struct.new(:function, :sizes, :extra, :accesses)

      def initialize(call)
        @space = call.space
        @copies = call.copied_positions
        @numbers = call.inputs.each_with_index.filter_map { |it, at| [at, it.type, it.name] if it.number? }
        @outputs = call.inputs.size...call.arguments.size
        @new_arrays = call.outputs.select { |it| call.makes?(it) }.map { |it| [it.value.class, it.value.shape] }
        @launches = []
      end

      def add_scratch(type, size) = @new_arrays << [type.class_in(@space), [size]]
      def add_launch(...) = @launches << Launch.new(...)

      # Returns the output, or an Array of them.
      def run(values)
        @copies.each { |at| values[at] = values[at].dup }
        @numbers.each { |at, type, name| values[at] = type.pack(values[at], name, @space) }
        @new_arrays.each { |klass, shape| values << klass.new(*shape) }
        stream = Stream.current.handle
        @launches.each { |it| Native::GPU.launch(it.function.ptr, it.sizes, stream, values + it.extra, it.accesses) }
        @outputs.size == 1 ? values[@outputs.begin] : values[@outputs]
      end
    end
  end
end
