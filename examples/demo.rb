# frozen_string_literal: true

# Prices four million options with the Black-Scholes formula. It is ordinary array code, and Fumo fuses it.
require "fumo"

COUNT = 4_000_000
RATE = 0.03

def normal_cdf(x)
  0.5 * Fumo::NMath.erfc(-x / Math.sqrt(2))
end

def call_price(spot, strike, years, volatility)
  spread = volatility * Fumo::NMath.sqrt(years)
  d1 = (Fumo::NMath.log(spot / strike) + (RATE + volatility**2 / 2) * years) / spread
  spot * normal_cdf(d1) - strike * Fumo::NMath.exp(-RATE * years) * normal_cdf(d1 - spread)
end

def milliseconds
  Process.clock_gettime(Process::CLOCK_MONOTONIC, :float_millisecond)
end

Fumo::NArray.srand(1)
spot = Fumo::SFloat.new(COUNT).rand(80, 120)
strike = Fumo::SFloat.new(COUNT).rand(80, 120)
years = Fumo::SFloat.new(COUNT).rand(0.25, 2)
Fumo.eval(spot, strike, years)
Fumo.synchronize

puts "Back end: #{Fumo.backend}"
puts "Mean price of #{COUNT} call options:"
[0.1, 0.2, 0.3, 0.4].each do |volatility|
  before = Fumo.stats
  started = milliseconds
  price = call_price(spot, strike, years, volatility).mean.to_f
  time = milliseconds - started
  operations, launches, compiles = %i[operations launches compiles].map { |name| Fumo.stats[name] - before[name] }
  puts format("  volatility %<volatility>.1f: %<price>7.4f   %<operations>d operations recorded, " \
              "%<launches>d kernels launched, %<compiles>d compiled, %<time>.1f ms",
              volatility: volatility, price: price, operations: operations, launches: launches, compiles: compiles,
              time: time)
end
