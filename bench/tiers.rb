#!/usr/bin/env ruby
# frozen_string_literal: true

# Looks for cliffs between the CPU's tiers. For each size, in half-decades, a new process repeats one expression: on
# Numo, on Fumo with an empty kernel cache, and on Fumo with the cache that this left.
# Run it as `bin/ruby bench/tiers.rb [LARGEST_SIZE [SECONDS]]`, where SECONDS is how long Numo repeats for.

require "json"
require "rbconfig"
require "tmpdir"

# Runs the scripts, and prints a row for each size.
module Tiers
  SCRIPT = File.join(__dir__, "tiers/script.rb")
  ROW = "%10s %9s %12s  %-5s %8s %8s %8s %8s %11s"
  # Up to here, what is timed is mostly the first use of each piece of code.
  EARLY_TURNS = 10

  class << self
    def report(largest, seconds)
      puts "Speed beside Numo's, counting all turns so far: after the first, after #{EARLY_TURNS}, at its least from",
           "then on, and at the end. The longest turn would show a wait for the compiler.", ""
      puts format(ROW, "elements", "turns", "Numo us/turn", "cache", "first", EARLY_TURNS, "least", "end", "longest ms")
      (0..).lazy.map { |step| (10**(step / 2.0)).round }.take_while { |size| size <= largest }.each do |size|
        numo = run("numo/narray", size, "seconds", seconds)
        Dir.mktmpdir { |cache| %w[cold warm].each { |state| compare(size, numo, state, cache) } }
      end
    end

    private

    def run(*arguments, env: {})
      output = IO.popen([env, RbConfig.ruby, SCRIPT, *arguments.map(&:to_s)], &:read)
      abort "cannot run on #{arguments.first}; is it installed?" unless Process.last_status.success?
      JSON.parse(output, symbolize_names: true)
    end

    def compare(size, numo, state, cache)
      turns, total = numo[:totals].last
      fumo = run("fumo/numo", size, "turns", turns, env: { "FUMO_BACKEND" => "cpu", "FUMO_CACHE_DIR" => cache })
      abort "the sums of #{size} elements differ" unless (fumo[:sum] - numo[:sum]).abs <= 1e-6 * numo[:sum]
      speeds = numo[:totals].zip(fumo[:totals]).to_h { |(count, theirs), (_, ours)| [count, theirs / ours] }
      later = speeds.select { |count, _| count >= EARLY_TURNS }.values
      figures = [speeds[1], later.first, later.min, speeds[turns], fumo[:longest] * 1e3]
      puts format(ROW, size, turns, format("%.2f", total * 1e6 / turns), state,
                  *figures.map { |figure| figure ? format("%.2f", figure) : "-" })
    end
  end
end

largest, seconds = [ARGV.fetch(0, 1e8), ARGV.fetch(1, 0.2)].map { |text| Float(text, exception: false) }
abort "usage: bin/ruby bench/tiers.rb [LARGEST_SIZE [SECONDS]]" unless largest && seconds
Tiers.report(largest, seconds)
