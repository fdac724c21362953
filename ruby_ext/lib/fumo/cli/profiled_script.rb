# frozen_string_literal: true

# Loaded ahead of the script that `fumo profile` runs, with the options as the first argument. The report is the first
# exit handler, so it comes after the script's own, and after a failure too.
require "json"
require "fumo/namespace"

options = JSON.parse(ARGV.shift, symbolize_names: true)
output = $stdout.dup
$stdout.reopen($stderr) if options[:json]
profiler = Fumo::Native::Tools.start_profiler(options.key?(:trace))
process = Process.pid

at_exit do
  next unless Process.pid == process

  profile = Fumo::Profile.new(**Fumo::Native::Tools.read_profile(profiler))
  $stdout.flush
  output.puts(options[:json] ? JSON.pretty_generate(profile.to_h) : profile)
  output.flush
  File.write(options[:trace], profile.to_trace) if options[:trace]
end
