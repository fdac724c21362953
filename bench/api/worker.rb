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
    # A call this long is measured well enough by one run.
    LONG_CALL = 0.04
    # And in one this long, compiling and the first touch of fresh pages are lost.
    VERY_LONG_CALL = 0.4
    CLOCKS = { "wall" => Process::CLOCK_MONOTONIC, "cpu" => Process::CLOCK_PROCESS_CPUTIME_ID }.freeze

    def initialize(space, float:, seconds:, clock:)
      @space = space
      @float = float
      @seconds = seconds
      @clock = CLOCKS.fetch(clock)
      @lazy = !defined?(::Fumo).nil?
    end

    def time(label, size, layout)
      kase = CASES.fetch(label)
      inputs = inputs_for(kase.kind, size, layout)
      return unless receiver_of(kase, inputs).respond_to?(kase.name)

      measure(kase, inputs)
    rescue StandardError, NotImplementedError => e
      "#{e.class}: #{e.message[0, 80]}"
    end

    private

    def receiver_of(kase, inputs)
      return inputs.type::Math if kase.receiver == :math

      kase.receiver == :class ? inputs.type : inputs.a
    end

    def inputs_for(kind, size, layout)
      @inputs = {} unless @current == [size, layout]
      @current = [size, layout]
      @inputs[kind] ||= Inputs.new(@space, @space.const_get(Inputs::TYPES.fetch(kind, @float)), size, layout) do |array|
        Fumo.eval(array) if @lazy && !array.is_a?(@space::RObject)
        array
      end
    end

    # The first call makes the inputs that are missing, and shows what kind of result has to be stored.
    def measure(kase, inputs)
      made = inputs.made
      result = nil
      first = seconds_per_call(-> { result = kase.call.call(inputs, kase.name) }, 1)
      return first if first > LONG_CALL && inputs.made == made && !@lazy

      step = step_for(kase, inputs, result)
      result = nil
      estimate = warm_up(step)
      return estimate if estimate > LONG_CALL

      count = (@seconds / BATCHES / estimate).ceil
      Array.new(estimate > @seconds ? 1 : BATCHES) { seconds_per_call(step, count) }.min
    end

    def step_for(kase, inputs, result)
      call = kase.call
      name = kase.name
      return -> { call.call(inputs, name) } unless @lazy && kase.moves_data
      return -> { Fumo.eval(call.call(inputs, name)) } if pending?(result)
      return -> { Fumo.eval(*call.call(inputs, name)) } if result.is_a?(Array) && pending?(result.first)

      -> { call.call(inputs, name) }
    end

    def pending?(result) = result.is_a?(@space::NArray) && !result.is_a?(@space::RObject)

    # Runs for about as long as the measurement will, so that heaps have stopped growing, and gives the seconds per
    # call.
    def warm_up(step)
      estimate = seconds_per_call(step, 1)
      if @lazy && estimate < VERY_LONG_CALL
        seconds_per_call(step, WARM_UP_CALLS - 1)
        estimate = seconds_per_call(step, 1)
      end
      count = 1
      estimate = seconds_per_call(step, count *= 2) while estimate * count * 3 < @seconds
      estimate
    end

    def seconds_per_call(step, count)
      Fumo.synchronize if @lazy
      start = Process.clock_gettime(@clock)
      count.times { step.call }
      Fumo.synchronize if @lazy
      (Process.clock_gettime(@clock) - start) / count
    end
  end
end

feature, float, seconds, clock = ARGV
begin
  require feature
rescue LoadError
  exit
end
space = Object.const_get(feature == "numo/narray" ? "Numo" : File.basename(feature).capitalize)
space.enable_compatible_mode if space.respond_to?(:enable_compatible_mode)
worker = ApiBench::Worker.new(space, float: float, seconds: Float(seconds), clock: clock)

# Numo's debug_info prints from C, which must not end up among the answers.
answers = $stdout.dup.tap { |io| io.sync = true }
$stdout.reopen(File::NULL)
answers.puts "ready"
$stdin.each_line { |line| answers.puts JSON.generate(worker.time(*JSON.parse(line))) }
