# frozen_string_literal: true

# A short script, as bench/tiers.rb runs it: one expression, read at every turn, for some seconds or turns.

require "json"

feature, size, unit, amount = ARGV
require feature

def now = Process.clock_gettime(Process::CLOCK_MONOTONIC)

a = Numo::DFloat.new(Integer(size)).seq
b = Numo::DFloat.new(Integer(size)).seq(1, 2)
Fumo.eval(a, b) if defined?(Fumo)

result = { totals: [], longest: 0 }
turns = 0
start = latest = now
(0..).each do |step|
  milestone = (10**(step / 2.0)).round
  while turns < milestone
    result[:sum] = (Numo::NMath.sqrt(a * a + b) * 0.5).sum
    turns += 1
    before = latest
    latest = now
    result[:longest] = [result[:longest], latest - before].max
  end
  result[:totals] << [turns, latest - start]
  break if (unit == "turns" ? turns : latest - start) >= Float(amount)
end
# Fills the cache with whatever had yet to be compiled.
Fumo.synchronize if defined?(Fumo)
puts JSON.generate(result)
