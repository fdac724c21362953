# frozen_string_literal: true

module Fumo
  module CUDA
    # Applies a piece of CUDA C++ at every element of its broadcast arguments.
    #
    #   distance = ElementwiseKernel.new("T x, T y", "T z", "z = sqrt(x * x + y * y)", "distance")
    #   distance.call(a, b)
    class ElementwiseKernel < UserKernel
      POINTS_PER_THREAD = 4
      # A thread takes several points only once this many threads have one, which is enough to fill any GPU.
      AMPLE_THREADS = 2**19
      private_constant :POINTS_PER_THREAD, :AMPLE_THREADS

      def initialize(inputs, outputs, operation, name, preamble: "")
        super(Signature.new(inputs, outputs, reserved: %w[i n]), name, preamble)
        raise ArgumentError, "a kernel needs a parameter" if @signature.parameters.empty?

        @operation = quoted(operation, "operation")
      end

      # Takes the inputs and perhaps the outputs, and returns the output, or an Array of them. `size` is the number
      # of points, where every argument is raw or a number.
      def call(*values, size: nil)
        run(values, [size]) do |call|
          shape = shape_of(call, size)
          call.make_outputs(shape)
          call.isolate_inputs(pointwise: true)
          CallPlan.new(call).tap { |plan| add_launch(plan, call, shape) unless shape.include?(0) }
        end
      end

      private

      def shape_of(call, size)
        shape = call.broadcast_shape(call.arguments)
        raise ArgumentError, "size: is only for a call in which every argument is raw or a number" if shape && size

        shape ||= call.outputs.first&.value&.shape unless size
        return shape if shape
        raise ArgumentError, "every argument is raw or a number, so size: must give the number of points" unless size
        raise ArgumentError, "size: must not be negative" if Integer(size) < 0

        [Integer(size)]
      end

      def add_launch(plan, call, shape)
        # A row of zeros keeps the table from being empty where every argument is raw.
        strides = call.walked.map { |argument| call.strides(argument, shape.size) } << Array.new(shape.size, 0)
        axes = Axes.new(shape, strides)
        sizes = { rank: axes.rank, arrays: strides.size, index: index_type(axes), points: POINTS_PER_THREAD }
        function = function_for(call, "user_elementwise.cu", sizes) { fields(call) }
        threads = [groups_of(POINTS_PER_THREAD, axes.count), [axes.count, AMPLE_THREADS].min].max
        extra = [axes.packed, [axes.count].pack("q")]
        plan.add_launch(function, launch_sizes(groups_of(THREADS, threads)), extra, call.accesses)
      end

      def fields(call)
        offsets = call.walked.each_with_index.to_h { |argument, row| [argument.name, "_axes.offset(#{row}, i)"] }
        outputs, inputs = call.walked.partition(&:output?)
        bindings = inputs.map { |it| "const #{it.type.c_name} #{it.name} = _loaded[_turn].#{it.name};" } +
                   outputs.map { |it| output_binding(call, it, offsets[it.name]) }
        {
          inputs: inputs.map { |it| "#{it.type.c_name} #{it.name};" }.join(" "),
          loads: inputs.map { |it| "_at_#{it.name}[#{offsets[it.name]}]" }.join(", "),
          bindings: bindings.join(" "), operation: @operation
        }
      end
    end
  end
end
