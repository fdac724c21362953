# frozen_string_literal: true

module Fumo
  module CUDA
    # What Native::GPU does for streams, events and pinned memory, on the CPU, where work is over once it has been
    # computed: a stream is always idle, an event is a reading of the clock, and pinned memory is a String.
    module WithoutGPU
      Moment = Struct.new(:timed, :seconds)

      STREAMS = Handles.new("a stream")
      EVENTS = Handles.new("an event")
      BUFFERS = Handles.new("a pinned buffer")

      class << self
        def device_count = 0
        def driver_version = 0
        def toolkit_version = 0
        def wait_for_all_streams = nil

        def create_stream(flags) = STREAMS.add(flags)
        def release_stream(stream) = STREAMS.release(stream)

        def check_stream(stream)
          STREAMS[stream] unless stream.eql?(0)
          nil
        end
        alias wait_for_stream check_stream

        def stream_done?(stream) = wait_for_stream(stream).nil?
        def order_after_event(stream, event) = check_stream(stream) || wait_for_event(event)

        def create_event(flags) = EVENTS.add(Moment.new(flags.nobits?(Runtime::CUDA_EVENT_DISABLE_TIMING)))
        def release_event(event) = EVENTS.release(event)
        def event_done?(event) = wait_for_event(event).nil?

        def wait_for_event(event)
          EVENTS[event]
          nil
        end

        def record_event(event, stream)
          check_stream(stream)
          EVENTS[event].seconds = Process.clock_gettime(Process::CLOCK_MONOTONIC) if EVENTS[event].timed
          nil
        end

        def seconds_between(start, stop)
          first, last = [start, stop].map { |event| EVENTS[event].seconds }
          return last - first if first && last

          raise CUDA::RuntimeError, "cannot time two events: each must have been recorded, with timing on"
        end

        def create_pinned(size, _flags) = BUFFERS.add("\0".b * size)
        def release_pinned(buffer) = BUFFERS.release(buffer)
        def read_pinned(buffer, offset, length) = BUFFERS[buffer].byteslice(offset, length)

        def write_pinned(buffer, offset, bytes)
          BUFFERS[buffer][offset, bytes.bytesize] = bytes.b
        end

        def copy_to_array(buffer, array, stream) = check_stream(stream) || array.store_binary(BUFFERS[buffer])
        def copy_from_array(buffer, array, stream) = check_stream(stream) || write_pinned(buffer, 0, array.to_binary)
      end
    end
  end
end
