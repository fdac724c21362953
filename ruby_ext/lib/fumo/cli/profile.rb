# frozen_string_literal: true

require_relative "run"

module Fumo
  module CLI
    # fumo profile. The script's own process does the work, in profiled_script.rb.
    class Profile < Run
      USAGE = "profile [OPTIONS] SCRIPT [ARGUMENTS...]"
      SUMMARY = "Run a script, then show its kernels and waits with the lines that they came from"

      private

      def define_options(parser)
        parser.on("--trace FILE", "Also write a timeline, for Perfetto") { |path| File.expand_path(path) }
        parser.on("--json", "Print JSON, and send the script's output to standard error")
      end

      def call(arguments)
        raise UsageError, "name a script" if arguments.empty?

        check_trace(@options[:trace]) if @options[:trace]
        become_ruby(arguments, preloads: ["fumo/cli/profiled_script"], extra_arguments: [JSON.generate(@options)])
      end

      # Before the run, which may be long.
      def check_trace(path)
        if File.exist?(path) ? File.writable?(path) && !File.directory?(path) : File.writable?(File.dirname(path))
          return
        end

        raise "cannot write a trace to #{path}"
      end
    end
  end
end
