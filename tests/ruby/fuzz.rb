# frozen_string_literal: true

# A long run of random programs against other settings, the CPU, or the real Numo. Failures are shrunk and printed.
require "fumo"
require "fumo/numo"
require "optparse"
require_relative "random_programs"

options = { first: 0, programs: 1000, seconds: Float::INFINITY, smallest: 1, largest: 80_000,
            against: "settings" }
OptionParser.new do |parser|
  parser.on("--first SEED", Integer)
  parser.on("--programs COUNT", Integer)
  parser.on("--seconds LIMIT", Float)
  parser.on("--smallest ELEMENTS", Integer)
  parser.on("--largest ELEMENTS", Integer)
  parser.on("--steps LIST", Array, "such as stencil,read; by default all")
  parser.on("--against WHAT", "settings (random ones), cpu, or the folder that holds the real numo/narray")
end.parse!(into: options)

def worker_for(against, random)
  return ProgramWorker.new({ "FUMO_BACKEND" => "cpu", "FUMO_JIT" => "auto" }, eager: true) if against == "cpu"
  return ProgramWorker.new(numo: against) unless against == "settings"

  choices = { FUSION: %w[0 1 1], FUSION_DEPTH: %w[4 9 256], FUSION_COST: %w[3 20 1600], THREADS: %w[1 3],
              JIT: %w[auto never never], HOST_LIMIT: %w[0 100 20000] }
  ProgramWorker.new(choices.to_h { |name, values| ["FUMO_#{name}", values.sample(random: random)] },
                    eager: random.rand(3).zero?, collects: false)
end

def now = Process.clock_gettime(Process::CLOCK_MONOTONIC)

$stdout.sync = true
deadline = now + options[:seconds]
portable = options[:against] != "settings"
sizes = options[:smallest]..options[:largest]
run = failed = 0
(options[:first]...(options[:first] + options[:programs])).each_slice(250) do |seeds|
  worker = worker_for(options[:against], Random.new(seeds.first))
  seeds.each do |seed|
    break if now > deadline

    run += 1
    report = worker.dispute(RandomProgram.new(seed, portable: portable, sizes: sizes, steps: options[:steps])) or next
    failed += 1
    puts report, ""
  rescue StandardError => e
    failed += 1
    puts "seed #{seed} raised #{e.full_message}"
  end
  worker.close
  break if now > deadline
end
puts "#{run} programs, #{failed} failed, #{Fumo.stats[:launches]} launches, #{Fumo.stats[:compiles]} compiles"
exit failed.zero?
