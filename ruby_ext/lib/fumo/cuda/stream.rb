# frozen_string_literal: true

module Fumo
  module CUDA
    # A queue for a program's own launches and pinned copies, which may run beside other work. Each thread has a
    # current one. Fumo orders all that touches one array, so the choice of stream never changes a result.
    class Stream
      CURRENT = :fumo_cuda_stream
      private_constant :CURRENT

      class << self
        def null = NULL
        def current = Thread.current.thread_variable_get(CURRENT) || NULL

        # A Stream for a handle that something else will destroy.
        def borrow(handle)
          Access.queues.check_stream(handle)
          handle == 0 ? NULL : allocate.tap { |stream| stream.instance_variable_set(:@ptr, handle) }
        end

        def in_use?(handle) = Thread.list.any? { |thread| thread.thread_variable_get(CURRENT)&.ptr == handle }

        # The handle for the keyword `stream:`.
        def handle_of(stream)
          return (stream || current).handle if stream.nil? || stream.is_a?(Stream)

          raise TypeError, "a CUDA::Stream is needed here, not #{stream.class}"
        end
      end

      attr_reader :ptr

      def initialize(non_blocking: false)
        flags = non_blocking ? Runtime::CUDA_STREAM_NON_BLOCKING : Runtime::CUDA_STREAM_DEFAULT
        @ptr = Runtime.cudaStreamCreateWithFlags(flags)
        Access.release_after(self, Access.queues, :release_stream, @ptr)
      end

      def null? = ptr == 0
      def handle = ptr || raise(ArgumentError, "the stream is destroyed")

      def use
        handle
        Thread.current.thread_variable_set(CURRENT, self)
      end

      # Runs the block with this stream current and, unless it is the null stream, waits for it afterwards.
      def with
        before = Stream.current
        use
        begin
          yield self
        ensure
          before.use
          synchronize if ptr && !null?
        end
      end

      def synchronize
        Runtime.cudaStreamSynchronize(handle)
        self
      end

      def done? = Runtime.cudaStreamQuery(handle)
      def record(event = nil) = (event || Event.new).record(self)

      def wait_event(event)
        Runtime.cudaStreamWaitEvent(handle, Event.handle_of(event))
        self
      end

      def destroy
        return if ptr.nil? || null?

        Access.queues.wait_for_stream(ptr)
        Runtime.cudaStreamDestroy(ptr)
        @ptr = nil
      end

      NULL = allocate.tap { |stream| stream.instance_variable_set(:@ptr, 0) }.freeze
      private_constant :NULL
    end
  end
end
