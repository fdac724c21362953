# frozen_string_literal: true

require "json"
require "optparse"
require "rbconfig"

require_relative "../reports/text"

module Fumo
  module CLI
    class UsageError < StandardError; end

    # A subcommand has a USAGE, a SUMMARY, `define_options`, and `call`, which gives the exit status.
    class Command
      Tools = Native::Tools

      def start(arguments)
        @options = {}
        parser = OptionParser.new("Usage: fumo #{self.class::USAGE}\n\n#{self.class::SUMMARY}.\n\n", 22, "  ")
        parser.version = VERSION
        define_options(parser)
        parser.on("-h", "--help", "Print this")
        rest = runs_a_program? ? parser.order(arguments, into: @options) : parser.parse(arguments, into: @options)
        return call(rest) unless @options[:help]

        puts parser
        0
      end

      private

      def define_options(parser) = parser.on("--json", "Print JSON")

      # The options after the program's name are then the program's own.
      def runs_a_program? = false

      def refuse_arguments(arguments)
        raise UsageError, "unexpected argument '#{arguments.first}'" unless arguments.empty?
      end

      # Prints the data as JSON if that was asked for, and otherwise the block's text.
      def report(data) = puts(@options[:json] ? JSON.pretty_generate(scrubbed(data)) : yield)

      # Paths and variables may hold any bytes, and JSON may not.
      def scrubbed(data)
        case data
        when Hash then data.transform_values { |value| scrubbed(value) }
        when Array then data.map { |value| scrubbed(value) }
        when String then data.dup.force_encoding(Encoding::UTF_8).scrub
        else data
        end
      end

      # With this, a child's `require "fumo"` finds this very Fumo.
      def child_environment
        extension = $LOAD_PATH.resolve_feature_path("fumo/fumo_ext").last
        folders = [File.expand_path("../..", __dir__), File.expand_path("../..", extension)]
        { "RUBYLIB" => (folders | ENV.fetch("RUBYLIB", "").split(File::PATH_SEPARATOR)).join(File::PATH_SEPARATOR) }
      end
    end
  end
end
