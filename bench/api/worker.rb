# frozen_string_literal: true

# Times cases on one library, as Timer asks for them line by line.

require "json"
require_relative "cases"

module ApiBench
  # Measures one case at a time, keeping the inputs of the current size and layout.
  class Worker
    # Fumo interprets work that it has not seen before, and compiles it when it comes again.
    WARM_UP_CALLS = 3
    BATCHES = 3
    # A call this long is measured well enough by one run, and compiling is lost in it.
    LONG_CALL = 0.5

    def initialize(space, float:, seconds:)
      @space = space
      @float = float
      @seconds = seconds
      @lazy = !defined?(::Fumo).nil?
    end

    def time(label, size, layout)
      kase = CASES.fetch(label)
      inputs = inputs_for(kase.kind, size, layout)
      return unless kase.receiver == :math || (kase.receiver == :class ? inputs.type : inputs.a).respond_to?(kase.name)

      measure(step_for(kase, inputs))
    rescue StandardError, NotImplementedError => e
      "#{e.class}: #{e.message[0, 80]}"
    end

    private

    def inputs_for(kind, size, layout)
      @inputs = {} unless @current == [size, layout]
      @current = [size, layout]
      @inputs[kind] ||= Inputs.new(@space, @space.const_get(Inputs::TYPES.fetch(kind, @float)), size, layout) do |array|
        Fumo.eval(array) if @lazy && !array.is_a?(@space::RObject)
        array
      end
    end

    # The first call makes the inputs, and shows what kind of result has to be stored.
    def step_for(kase, inputs)
      call = kase.call
      name = kase.name
      result = call.call(inputs, name)
      return -> { call.call(inputs, name) } unless @lazy && kase.moves_data
      return -> { Fumo.eval(call.call(inputs, name)) } if pending?(result)
      return -> { Fumo.eval(*call.call(inputs, name)) } if result.is_a?(Array) && pending?(result.first)

      -> { call.call(inputs, name) }
    end

    def pending?(result) = result.is_a?(@space::NArray) && !result.is_a?(@space::RObject)

    def measure(step)
      estimate = nil
      (@lazy ? WARM_UP_CALLS : 1).times do
        estimate = seconds_per_call(step, 1)
        return estimate if estimate > LONG_CALL
      end
      count = 1
      estimate = seconds_per_call(step, count *= 4) while estimate * count * 2 * BATCHES < @seconds
      Array.new(BATCHES - 1) { seconds_per_call(step, count) }.push(estimate).min
    end

    def seconds_per_call(step, count)
      Fumo.synchronize if @lazy
      start = Process.clock_gettime(Process::CLOCK_MONOTONIC)
      count.times { step.call }
      Fumo.synchronize if @lazy
      (Process.clock_gettime(Process::CLOCK_MONOTONIC) - start) / count
    end
  end
end

feature, float, seconds = ARGV
begin
  require feature
rescue LoadError
  exit
end
space = Object.const_get(feature == "numo/narray" ? "Numo" : File.basename(feature).capitalize)
space.enable_compatible_mode if space.respond_to?(:enable_compatible_mode)
worker = ApiBench::Worker.new(space, float: float, seconds: Float(seconds))

# Numo's debug_info prints from C, which must not end up among the answers.
answers = $stdout.dup.tap { |io| io.sync = true }
$stdout.reopen(File::NULL)
answers.puts "ready"
$stdin.each_line { |line| answers.puts JSON.generate(worker.time(*JSON.parse(line))) }
