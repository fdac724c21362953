# frozen_string_literal: true

module Fumo
  module CLI
    # Redraws itself on a terminal. In a log, such as a Docker build's, it prints a line for each tenth.
    class ProgressBar
      WIDTH = 30

      def initialize(title, total, output = $stderr)
        @title = title
        @total = total
        @output = output
        @done = 0
        @lock = Mutex.new
      end

      def advance
        @lock.synchronize do
          @done += 1
          if @output.tty?
            @output.print "\r#{self}#{"\n" if @done == @total}"
          elsif @done * 10 / @total != (@done - 1) * 10 / @total
            @output.puts self
          end
        end
      end

      def to_s = "#{@title} [#{("#" * (@done * WIDTH / @total)).ljust(WIDTH)}] #{@done}/#{@total}"
    end
  end
end
