#!/usr/bin/env ruby
# frozen_string_literal: true

# Times every public method through Ruby, beside Numo where it is installed, and prints the worst ratios first.
# Run it as `bin/ruby bench/api.rb`; `--help` lists the options.

require "optparse"
require_relative "api/cases"
require_relative "api/coverage"
require_relative "api/report"
require_relative "api/timer"

options = { sizes: [16, 10**4, 10**7], layouts: ApiBench::Inputs::LAYOUTS, library: "fumo", float: "DFloat",
            seconds: 0.02, longest: Float::INFINITY, clock: "wall" }
parser = OptionParser.new("usage: bin/ruby bench/api.rb [options]") do |flags|
  flags.on("--only NAMES", Array, "methods (sum), cases (float#sum) or kinds of input (bit)")
  flags.on("--sizes COUNTS", Array, "element counts (16,1e4,1e7)") { |counts| counts.map { |n| Float(n).to_i } }
  flags.on("--layouts NAMES", Array, options[:layouts].join(","))
  flags.on("--library FEATURE", %w[fumo fumo/numo fumo/cumo], "what to time, in compatible mode (fumo)")
  flags.on("--float DTYPE", %w[DFloat SFloat], "the dtype of float inputs (DFloat)")
  flags.on("--seconds S", Float, "time to spend on a measurement, if one call takes less (0.02)")
  flags.on("--longest S", Float, "use a tenth of the size where a smaller one shows that a call would take longer")
  flags.on("--clock KIND", %w[wall cpu], "cpu, with FUMO_THREADS=1, suits a busy machine (wall)")
  flags.on("--top N", Integer, "print only the N worst rows")
  flags.on("--check", "only check that no public method is missed")
end
begin
  abort parser.help unless parser.parse(ARGV, into: options).empty?
rescue OptionParser::ParseError, ArgumentError => e
  abort "#{e.message}\n#{parser.help}"
end

missed = ApiBench::Coverage.missed(ApiBench::CASES.values)
abort "bench/api/cases/ has no case for: #{missed.join(", ")}" unless missed.empty?
exit if options[:check]

cases = ApiBench::CASES.values.select { |kase| !options[:only] || (kase.selectors & options[:only]).any? }
unknown = (options.fetch(:only, []) - cases.flat_map(&:selectors)) + (options[:layouts] - ApiBench::Inputs::LAYOUTS)
abort "unknown method or layout: #{unknown.join(", ")}" unless unknown.empty?
abort "a size must be at least 4" if options[:sizes].any? { |size| size < 4 }

settings = options.slice(:float, :seconds, :clock)
fumo = ApiBench::Timer.start(options[:library], **settings) or abort "cannot load Fumo"
numo = ApiBench::Timer.start("numo/narray", **settings)
warn "Numo is not installed, so only Fumo is timed." unless numo

rows = []
options[:sizes].sort.product(options[:layouts]).each do |size, layout|
  warn "#{size} elements, #{layout}"
  chosen = cases.select { |kase| kase.takes_array? || layout == options[:layouts].first }
  smaller = rows.select { |row| row.layout == layout }.to_h { |row| [row.kase, row] }
  by_size = chosen.group_by { |kase| smaller[kase]&.takes_longer?(options[:longest], size) ? size / 10 : size }
  by_size.each do |elements, group|
    rows += group.map do |kase|
      ApiBench::Row.new(kase, elements, layout, *[fumo, numo].map { |timer| timer&.time(kase, elements, layout) })
    end
  end
end
[fumo, numo].compact.each(&:stop)
ApiBench::Report.new(rows).print(top: options[:top])
exit(rows.none?(&:failed?))
