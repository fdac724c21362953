# frozen_string_literal: true

module Fumo
  module CUDA
    # Maps every element, combines the values along some axes, two at a time as `a` and `b`, and makes the outputs
    # from the result `a`.
    #
    #   norm = ReductionKernel.new("T x", "T y", "x * x", "a + b", "y = sqrt(a)", "0", "norm")
    #   norm.call(x, axis: 1)
    class ReductionKernel < UserKernel
      # With fewer blocks than this, a large GPU has idle cores, so each output's points are split over several.
      AMPLE_BLOCKS = 1024
      # A thread with fewer points than this spends more on the folding after them.
      POINTS_PER_THREAD = 16
      WARP = 32
      STAGES = { only: 0, first: 1, second: 2 }.freeze
      private_constant :AMPLE_BLOCKS, :POINTS_PER_THREAD, :WARP, :STAGES

      def initialize(inputs, outputs, map, reduce, post_map, identity, name, preamble: "", reduce_type: nil) # rubocop:disable Metrics/ParameterLists
        super(Signature.new(inputs, outputs, reserved: %w[a b i n]), name, preamble)
        raise ArgumentError, "a reduction takes no raw parameter" if @signature.parameters.any?(&:raw)
        raise ArgumentError, "a reduction needs an output" if @signature.parameters.none?(&:output)

        @reduce_type = checked_reduce_type(reduce_type)
        texts = { map: map, reduce: reduce, post_map: post_map, identity: identity_text(identity) }
        @texts = texts.to_h { |label, text| [label, quoted(text, label)] }
      end

      # Takes the inputs and perhaps the outputs, and returns the output, or an Array of them.
      def call(*values, axis: nil, keepdims: false)
        run(values, [axis, keepdims]) { |call| plan_for(call, axis, keepdims) }
      end

      private

      def plan_for(call, axis, keepdims)
        shape = call.broadcast_shape(call.inputs) or raise ArgumentError, "a reduction needs an array among its inputs"
        reduced = reduced_axes(axis, shape.size)
        kept_shape = shape.map.with_index { |extent, at| reduced.include?(at) ? 1 : extent }
        call.make_outputs(keepdims ? kept_shape : shape.reject.with_index { |_, at| reduced.include?(at) })
        call.isolate_inputs(pointwise: false)
        plan = CallPlan.new(call)
        add_stages(plan, call, *split_axes(call, shape, reduced, keepdims)) unless kept_shape.include?(0)
        plan
      end

      def identity_text(identity)
        return identity.to_s unless identity.is_a?(Float) && !identity.finite?
        return "NAN" if identity.nan?

        identity > 0 ? "INFINITY" : "-INFINITY"
      end

      # The type itself, or the position of a parameter that has it.
      def checked_reduce_type(name)
        return @signature.parameters.index(&:output) if name.nil?

        ElementType::ALL.find { |type| [type.name, type.c_name].include?(name) } ||
          @signature.parameters.index { |parameter| parameter.type_name == name } ||
          raise(ArgumentError, "reduce_type: #{name.inspect} is not a letter of the parameters, or a type such as " \
                               "\"float32\" or \"float\"")
      end

      def reduced_axes(axis, rank)
        return Array(0...rank) if axis.nil?

        axes = (axis.is_a?(Array) ? axis : [axis]).map do |at|
          raise TypeError, "axis: takes Integers, not #{at.class}" unless at.is_a?(Integer)
          raise ArgumentError, "axis #{at} is out of range for #{rank} dimensions" unless (-rank...rank).cover?(at)

          at % rank
        end
        axes.uniq == axes ? axes.sort : raise(ArgumentError, "axis: names an axis twice")
      end

      # The kept Axes, the reduced ones, and whether the inputs lie along the kept ones.
      def split_axes(call, shape, axes, keepdims)
        strides = call.walked.map do |argument|
          next call.strides(argument, shape.size) if keepdims || !argument.output?

          axes.each_with_object(call.strides(argument, shape.size - axes.size)) { |axis, row| row.insert(axis, 0) }
        end
        others = Array(0...shape.size) - axes
        reduced = Axes.new(shape, strides, axes)
        across = Axes.new(shape, strides.first(call.inputs.count(&:walked?)), others).finest_step < reduced.finest_step
        [Axes.new(shape, strides, others), reduced, across]
      end

      def add_stages(plan, call, kept, reduced, across)
        function = compiled(call, kept, reduced)
        outputs = kept.count
        rows = rows_for(outputs, reduced.count, across)
        plan.add_scratch(reduce_type(call), rows * outputs) if rows > 1
        # With one stage, a null pointer takes the place of the partial results.
        extra = [*(0 if rows == 1), kept.packed, reduced.packed]
        stage = lambda do |name, points, grid_rows, access|
          lanes = lanes_for(outputs, points, across)
          work = [outputs, points, lanes, across ? 1 : 0, STAGES[name], 0].pack("q2l4")
          sizes = launch_sizes(groups_of(lanes, outputs), grid_rows)
          plan.add_launch(function, sizes, [*extra, work], call.accesses << access)
        end
        stage.call(rows > 1 ? :first : :only, reduced.count, rows, :overwrite)
        stage.call(:second, rows, 1, :read) if rows > 1
      end

      def reduce_type(call) = @reduce_type.is_a?(Integer) ? call.arguments[@reduce_type].type : @reduce_type

      def compiled(call, kept, reduced)
        type = reduce_type(call)
        sizes = { kept_rank: kept.rank, reduced_rank: reduced.rank, arrays: call.walked.size,
                  index: index_type(kept, reduced) }
        function_for(call, "user_reduction.cu", sizes, [type]) { fields(call, type) }
      end

      # How many outputs a block serves. A warp takes neighbours in the input, be they outputs or points.
      def lanes_for(outputs, points, across)
        sharers = power_of_two_from(groups_of(POINTS_PER_THREAD, points))
        neighbours = [power_of_two_from(across ? outputs : points), WARP].min
        THREADS / (across ? sharers.clamp(1, THREADS / neighbours) : sharers.clamp(neighbours, THREADS))
      end

      def rows_for(outputs, points, across)
        lanes = lanes_for(outputs, points, across)
        [AMPLE_BLOCKS / groups_of(lanes, outputs), points / (THREADS / lanes * POINTS_PER_THREAD)].min.clamp(1..)
      end

      def power_of_two_from(count) = 1 << (count - 1).clamp(0..).bit_length

      def fields(call, type)
        loads = []
        bindings = []
        call.walked.each_with_index do |argument, row|
          offset = "_kept.offset(#{row}, _output)"
          next bindings << output_binding(call, argument, offset) if argument.output?

          loads << "const #{argument.type.c_name} #{argument.name} = " \
                   "_at_#{argument.name}[#{offset} + _reduced.offset(#{row}, _point)];"
        end
        # Not every toolkit makes a half of an integer.
        { **@texts, reduce_type: type.c_name, widen: type.header ? "float" : "",
                    loads: loads.join(" "), bindings: bindings.join(" ") }
      end
    end
  end
end
