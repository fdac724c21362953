# frozen_string_literal: true

module Fumo
  module CUDA
    # What ElementwiseKernel and ReductionKernel share: filling in a template, and compiling each variant once.
    class UserKernel
      THREADS = 256
      # Up to here, 32-bit positions have room for a loop's last step too.
      NARROW_LIMIT = 2**30
      # Shapes that keep changing must not pile plans up.
      MAX_PLANS = 256
      private_constant :THREADS, :NARROW_LIMIT, :MAX_PLANS

      attr_reader :name

      def initialize(signature, name, preamble)
        raise ArgumentError, "#{name.inspect} is not a valid kernel name" unless Compiler.valid_kernel_name?(name)

        @signature = signature
        @name = name.to_s
        @preamble = quoted(preamble, "preamble")
        @functions = {}
        @plans = {}
      end

      private

      # The block makes the CallPlan of an Invocation, if there is none yet for such values and options.
      def run(values, options)
        values.map! { |value| Scalar.plain(value) }
        key = Native::Devices.layout_key(values)
        key << options.inspect.b if options.any?
        plan = @plans.fetch(key) do
          Access.gpu("the kernel #{name}")
          @plans.clear if @plans.size >= MAX_PLANS
          @plans[key] = yield Invocation.new(@signature.bind(values))
        end
        plan.run(values)
      end

      # The name itself may be that of one of CUDA's functions, such as `norm`.
      def symbol = "user_#{name}"

      # Has the compiler report the user's text under its own name and lines.
      def quoted(text, label) = %(#line 1 "#{label}"\n#{Access.string(text)}\n\n#line 1 "code after #{label}")

      def index_type(*axes)
        [axes.sum(&:reach), *axes.map(&:count)].max < NARROW_LIMIT ? "int" : "long long"
      end

      # `sizes` are fields of the template. The block gives the others, which may depend on those and the arguments.
      def function_for(call, template, sizes, other_types = [])
        @functions[[Device.current_id, call.variant, sizes]] ||= begin
          headers = (call.arguments.map(&:type) + other_types).filter_map(&:header).uniq
          fields = { **common_fields(call, headers), **sizes, **yield }
          source = (Native::GPU.template("user_prelude.cu") + Native::GPU.template(template))
                   .gsub(%r{^\s*//.*\n}, "").gsub(/\$(\w+)/) { fields.fetch(Regexp.last_match(1).to_sym) }
          options = headers.empty? ? [] : ["-I#{Compiler.cuda_include_dir}"]
          Compiler.new.compile_with_cache(source, options: options).get_function(symbol)
        end
      end

      def common_fields(call, headers)
        letters = call.arguments.to_h { |it| [it.parameter.type_name, it.type] }.select { |label, _| label.size == 1 }
        {
          name: symbol, threads: THREADS, preamble: @preamble,
          includes: headers.map { |header| "#include <#{header}>" }.join("\n"),
          types: letters.map { |letter, type| "using #{letter} = #{type.c_name};" }.join("\n"),
          parameters: call.arguments.map { |argument| declaration(argument) }.join(", ")
        }
      end

      def declaration(argument)
        type = "#{"const " unless argument.output?}#{argument.type.c_name}"
        return "#{type} #{argument.name}" if argument.number?

        "#{type}* #{"_at_" if argument.walked?}#{argument.name}"
      end

      # An output that the call has made starts as 0, a store that the compiler drops if the user's code sets it.
      def output_binding(call, argument, offset)
        type = argument.type.c_name
        start = " = _Same<#{type}>()" if call.overwrites?(argument)
        "#{type}& #{argument.name} = _at_#{argument.name}[#{offset}]#{start};"
      end

      def launch_sizes(columns, rows = 1) = [columns, rows, 1, THREADS, 1, 1, 0]
      def groups_of(size, count) = (count + size - 1) / size
    end
  end
end
