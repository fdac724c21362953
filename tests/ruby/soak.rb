# frozen_string_literal: true

# Usage: soak.rb SECONDS [PROGRAMS]
# Runs random programs, and fails if the memory in the last quarter of that time is above the second's. They are ever
# new, or in a run too short to fill the caches, that many in turn.
require "fumo"
require "fumo/numo"
require_relative "random_programs"

def now = Process.clock_gettime(Process::CLOCK_MONOTONIC)
def resident_mb = File.read("/proc/self/status")[/VmRSS:\s*(\d+)/, 1].to_i >> 10

seconds = Float(ARGV.fetch(0))
distinct = Integer(ARGV.fetch(1, 2**62))
seed = 0
quarters = Array.new(4) do
  deadline = now + (seconds / 4)
  RandomProgram.new((seed += 1) % distinct, sizes: 1..20_000) while now < deadline
  GC.start
  stats = Fumo.stats
  puts "#{seed} programs, #{stats[:compiles]} compiles, #{resident_mb} MB resident, #{stats[:bytes_in_use]} bytes used"
  [resident_mb, stats[:bytes_in_use] >> 20]
end
abort "memory grew" if quarters[3].zip(quarters[1]).any? { |late, early| late > (early * 1.1) + 16 }
