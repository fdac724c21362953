# frozen_string_literal: true

require "json"
require "rbconfig"

module ApiBench
  # One library in a process of its own, so that neither its garbage nor its crashes reach the other.
  class Timer
    # Nil if the library is not installed.
    def self.start(feature, float:, seconds:, clock:)
      timer = new([RbConfig.ruby, File.join(__dir__, "worker.rb"), feature, float, seconds.to_s, clock])
      timer if timer.ready?
    end

    def initialize(command)
      @command = command
    end

    def ready?
      @worker ||= IO.popen(@command, "r+").then { |worker| worker.gets ? worker : worker.close }
      !@worker.nil?
    end

    # Seconds for one call, a String that says why it failed, or nil if the library lacks the method.
    def time(kase, size, layout)
      return "cannot be restarted" unless ready?

      @worker.puts JSON.generate([kase.label, size, layout])
      answer = @worker.gets
      return JSON.parse(answer) if answer

      stop
      "crashed"
    end

    def stop
      @worker&.close
      @worker = nil
    end
  end
end
