# frozen_string_literal: true

require_relative "command"

module Fumo
  module CLI
    # fumo config
    class Config < Command
      USAGE = "config [OPTIONS]"
      SUMMARY = "Show each environment variable with the value in force, and fail if one is bad"
      PREFACE = <<~MARKDOWN
        # Settings

        Fumo reads these environment variables once, at the first use of an array. An empty one counts as unset. A bad
        value raises an `ArgumentError` that says what is accepted, and an unknown `FUMO_` name gives a warning.

        `fumo config` shows the values in force. `fumo config --markdown` prints this page from `engine/variables.cpp`.
      MARKDOWN

      private

      def define_options(parser)
        super
        parser.on("--markdown", "Print the reference page")
      end

      def call(arguments)
        refuse_arguments(arguments)
        own, cumo = Tools.variables.partition { |variable| variable[:name].start_with?("FUMO_") }
        return print_reference(own, cumo) if @options[:markdown]

        variables = (own + cumo).map { |variable| in_force(variable) }
        faults = variables.filter_map { |variable| variable[:fault] }
        report(variables) { table(variables) }
        (faults + Tools.unknown_variables).each { |message| warn "fumo: #{message}" }
        faults.empty? ? 0 : 1
      end

      def in_force(variable)
        given = ENV.fetch(variable[:name], "").then { |text| text unless text.empty? }
        variable.merge(value: variable[:fault] ? given : variable[:value] || given, set: !given.nil?)
      end

      def table(variables)
        rows = variables.map do |variable|
          value = variable[:value] || "(#{variable[:default] || "unset"})"
          [variable[:name], value.scrub, variable[:set] ? "set" : "", variable[:meaning]]
        end
        Text.table(rows)
      end

      def print_reference(own, cumo)
        puts PREFACE, "", markdown_table(own), "", "## Cumo's variables", "",
             "These keep their meaning. Where Fumo has a name for the same thing, that one wins.", "",
             markdown_table(cumo)
        0
      end

      def markdown_table(variables)
        rows = variables.map do |variable|
          "| `#{variable[:name]}` | #{variable[:accepts]} | #{variable[:default] || "unset"} | #{variable[:meaning]} |"
        end
        ["| Variable | Accepts | Default | Meaning |", "|---|---|---|---|", *rows]
      end
    end
  end
end
