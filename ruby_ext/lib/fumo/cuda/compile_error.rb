# frozen_string_literal: true

module Fumo
  module CUDA
    # A program's own CUDA source does not compile. The message is NVRTC's log.
    class CompileError < BackendError
      attr_reader :source, :name, :options

      def initialize(log, source, name, options)
        super(log)
        @source = source
        @name = name
        @options = options
      end

      # Prints the log, the options and the source with line numbers.
      def dump(io)
        lines = source.lines(chomp: true)
        io.puts("#{name} does not compile with the options #{options.join(" ")}:", message)
        lines.each.with_index(1) { |line, number| io.puts("#{number.to_s.rjust(lines.size.to_s.size)} #{line}") }
        io.flush
      end
    end
  end
end
