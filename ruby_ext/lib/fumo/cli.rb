# frozen_string_literal: true

require "fumo/fumo_ext"

require_relative "cuda"
require_relative "version"
require_relative "cli/cache"
require_relative "cli/config"
require_relative "cli/doctor"
require_relative "cli/profile"
require_relative "cli/record"
require_relative "cli/run"
require_relative "cli/warm"

module Fumo
  # The fumo command.
  module CLI
    COMMANDS = {
      "run" => Run, "profile" => Profile, "record" => Record, "warm" => Warm,
      "cache" => Cache, "doctor" => Doctor, "config" => Config
    }.freeze

    class << self
      # Gives the exit status.
      def start(arguments)
        dispatch(*arguments)
      rescue UsageError, OptionParser::ParseError => e
        warn "fumo: #{e.message}", "Try 'fumo #{"#{arguments.first} " if COMMANDS.key?(arguments.first)}--help'."
        2
      rescue Errno::EPIPE
        0
      rescue ArgumentError, RuntimeError, SystemCallError => e
        # Ruby names its own C function after the cause.
        warn "fumo: #{e.is_a?(SystemCallError) ? e.message.b.sub(/ @ \w+/, "") : e.message}"
        1
      rescue Interrupt
        130
      end

      private

      def dispatch(name = nil, *arguments)
        case name
        when "help" then return arguments.empty? ? dispatch("--help") : dispatch(arguments.first, "--help")
        when "--help", "-h" then puts help
        when "--version", "-v" then puts "fumo #{VERSION}"
        when nil then raise UsageError, "name a command: #{COMMANDS.keys.join(", ")}"
        else return COMMANDS.fetch(name) { raise UsageError, "there is no command '#{name}'" }.new.start(arguments)
        end
        0
      end

      def help
        <<~HELP
          Usage: fumo COMMAND [OPTIONS]

          #{Text.table(COMMANDS.map { |name, command| ["", name, command::SUMMARY] })}
          Each command takes --help. The exit status is 0 for success, 1 for a failure and 2 for bad usage.
          run, profile and record give the status of the program that they ran.
        HELP
      end
    end
  end
end
