# frozen_string_literal: true

module Fumo
  module CUDA
    # A point in a stream's work, to wait for or to time.
    class Event
      def self.handle_of(event)
        event.is_a?(Event) ? event.handle : raise(TypeError, "a CUDA::Event is needed here, not #{event.class}")
      end

      attr_reader :ptr

      # With `blocking`, a wait sleeps rather than spins.
      def initialize(blocking: false, timing: true)
        flags = (blocking ? Runtime::CUDA_EVENT_BLOCKING_SYNC : 0) | (timing ? 0 : Runtime::CUDA_EVENT_DISABLE_TIMING)
        @ptr = Runtime.cudaEventCreateWithFlags(flags)
        Access.release_after(self, Access.queues, :release_event, @ptr)
      end

      def handle = ptr || raise(ArgumentError, "the event is destroyed")

      def record(stream = nil)
        Runtime.cudaEventRecord(handle, Stream.handle_of(stream))
        self
      end

      def synchronize
        Runtime.cudaEventSynchronize(handle)
        self
      end

      def done? = Runtime.cudaEventQuery(handle)

      def destroy
        Runtime.cudaEventDestroy(ptr) if ptr
        @ptr = nil
      end
    end
  end
end
