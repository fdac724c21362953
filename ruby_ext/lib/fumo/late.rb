# frozen_string_literal: true

# Fumo runs Numo and Cumo programs as fused kernels.
module Fumo
  # Code that is loaded at its first use, which may be in a signal handler.
  module Late
    # A handler can neither load files nor take a lock, as rubyzip does, but may wait for a thread that does.
    # So the block may run twice.
    def self.reach(&block)
      yield
    rescue ThreadError
      Thread.new(&block).tap { |loader| loader.report_on_exception = false }.value
    end
  end

  private_constant :Late
end
