# frozen_string_literal: true

require "rbconfig"

# Another Ruby, with settings of its own or with the real Numo, that runs random programs.
class ProgramWorker
  SERVER = <<~RUBY.freeze
    require #{File.expand_path("program_runner", __dir__).dump}
    $stdout.sync = true
    until $stdin.eof?
      namespace, lines, options = Marshal.load($stdin)
      runner = ProgramRunner.new(Object.const_get(namespace), **options)
      lines.each { |line| runner.run(line) }
      Marshal.dump(runner.results, $stdout)
    end
  RUBY

  # `numo` is the folder that holds the real numo/narray. `options` are the runner's.
  def initialize(env = {}, numo: nil, **options)
    @env = { "RUBYLIB" => numo || $LOAD_PATH.join(File::PATH_SEPARATOR), **env }
    @features = numo ? %w[-rnumo/narray] : %w[-rfumo -rfumo/numo]
    @options = options
  end

  def to_s = [@env.except("RUBYLIB"), @options, @features.last].join(" ")

  # What the lines read, or :crashed.
  def results(namespace, lines)
    @pipe ||= IO.popen(@env, [RbConfig.ruby, *@features, "-e", SERVER], "r+b", rlimit_core: 0)
    Marshal.dump([namespace.name, lines, @options], @pipe)
    Marshal.load(@pipe) # rubocop:disable Security/MarshalLoad
  rescue EOFError, Errno::EPIPE
    close
    :crashed
  end

  def close
    @pipe&.close
    @pipe = nil
  end

  # Nil if this worker reads what `program` did. Otherwise the fewest of its lines that still differ here.
  def dispute(program)
    return if results(program.namespace, program.lines) == program.results

    usual = ProgramWorker.new
    answers = ->(lines) { [usual, self].map { |worker| worker.results(program.namespace, lines) } }
    # Fewer lines may crash Numo, which is not the fault that was found.
    symptom = ->(lines) { answers.call(lines).then { |both| [both.inject(:!=), both.include?(:crashed)] } }
    found = [true, symptom.call(program.lines).last]
    lines = shrink(program.lines) { |fewer| symptom.call(fewer) == found }
    ["seed #{program.seed} differs with #{self}", *lines, *answers.call(lines).map(&:inspect)].join("\n")
  ensure
    usual&.close
  end

  private

  def shrink(lines)
    (lines.size - 1).downto(0).inject(lines) do |kept, at|
      fewer = kept[...at] + kept[(at + 1)..]
      yield(fewer) ? fewer : kept
    end
  end
end
