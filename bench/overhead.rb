#!/usr/bin/env ruby
# frozen_string_literal: true

# Times what laziness itself costs the Ruby thread, on arrays just too large to be computed at once.
# Run it as `bin/ruby bench/overhead.rb [SECONDS]`, where SECONDS is the time spent on each row.

require "fumo"

# Each figure is CPU time, and includes collecting and freeing what the calls made.
module Overhead
  ELEMENTS = 4100
  BATCHES = 5

  class << self
    # The block makes `calls` of what is timed.
    def report(label, seconds, calls: 1, &step)
      count = 4
      count *= 2 while time(count, &step) * BATCHES * 2 < seconds
      launches = Fumo.stats[:launches]
      best = Array.new(BATCHES) { time(count, &step) }.min
      puts format("%-46<label>s %8.0<ns>f %9.2<launches>f",
                  label: label, ns: best * 1e9 / count / calls,
                  launches: (Fumo.stats[:launches] - launches).fdiv(BATCHES * count * calls))
    end

    private

    def time(count, &step)
      start = Process.clock_gettime(Process::CLOCK_THREAD_CPUTIME_ID)
      count.times(&step)
      Fumo.synchronize
      Process.clock_gettime(Process::CLOCK_THREAD_CPUTIME_ID) - start
    end
  end
end

seconds = Float(ARGV.fetch(0, 1), exception: false) or abort "usage: bin/ruby bench/overhead.rb [SECONDS]"
a, b = Array.new(2) { Fumo::SFloat.new(Overhead::ELEMENTS).rand }
Fumo.eval(a, b)

puts format("%-46<title>s       ns  launches", title: "#{Overhead::ELEMENTS} SFloat elements on #{Fumo.backend}")
Overhead.report("record an operation on two arrays", seconds, calls: 8) { ((a * b + a) * b - a) * b + a - b + a }
Overhead.report("record an operation with a number", seconds, calls: 8) do
  ((a * 0.5 + 1.0) * 0.5 - 1.0) * 0.5 + 1.0 - 2.0 + 3.0
end
Overhead.report("record and flush one kernel, its plan cached", seconds) { Fumo.eval(a + b) }
Overhead.report("record, flush and read a fresh scalar", seconds) { a.sum.to_f }
Overhead.report("read a stored element", seconds) { a[7].to_f }
