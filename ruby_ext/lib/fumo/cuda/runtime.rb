# frozen_string_literal: true

module Fumo
  module CUDA
    # The calls of CUDA's runtime that Cumo has. Streams and events are Integer handles, and 0 is the null stream.
    # Whatever waits for work, asks about it or marks it first computes the results that are still pending.
    module Runtime
      CUDA_STREAM_DEFAULT = 0
      CUDA_STREAM_NON_BLOCKING = 1
      CUDA_EVENT_DEFAULT = 0
      CUDA_EVENT_BLOCKING_SYNC = 1
      CUDA_EVENT_DISABLE_TIMING = 2
      CUDA_HOST_ALLOC_DEFAULT = 0
      CUDA_HOST_ALLOC_PORTABLE = 1
      CUDA_HOST_ALLOC_MAPPED = 2
      CUDA_HOST_ALLOC_WRITE_COMBINED = 4

      # rubocop:disable Naming/MethodName
      class << self
        def cudaDriverGetVersion = Access.queues.driver_version
        def cudaRuntimeGetVersion = Access.queues.toolkit_version
        def cudaGetDeviceCount = Access.queues.device_count
        def cudaGetDevice = Native::Devices.current
        def cudaSetDevice(id) = Native::Devices.select(id)
        def cudaDeviceGetAttributes(attribute, id) = Access.gpu("a device's attribute").attribute(attribute, id)
        def cudaDeviceCanAccessPeer(id, peer) = Access.gpu? && id != peer ? Native::GPU.peer_access(id, peer) : 0
        def cudaDeviceSynchronize = after_results.wait_for_all_streams

        def cudaStreamCreateWithFlags(flags) = Access.queues.create_stream(flags)
        def cudaStreamSynchronize(stream) = after_results.wait_for_stream(stream)
        def cudaStreamQuery(stream) = after_results.stream_done?(stream)
        def cudaStreamWaitEvent(stream, event) = Access.queues.order_after_event(stream, event)

        def cudaStreamDestroy(stream)
          raise ArgumentError, "a stream that is current in a thread cannot be destroyed" if Stream.in_use?(stream)

          Access.queues.release_stream(stream)
        end

        def current_stream = Stream.current.handle

        def current_stream=(stream)
          Stream.borrow(stream).use
        end

        def cudaEventCreateWithFlags(flags) = Access.queues.create_event(flags)
        def cudaEventDestroy(event) = Access.queues.release_event(event)
        def cudaEventRecord(event, stream) = after_results.record_event(event, stream)
        def cudaEventSynchronize(event) = Access.queues.wait_for_event(event)
        def cudaEventQuery(event) = Access.queues.event_done?(event)
        def cudaEventElapsedTime(start, stop) = Access.queues.seconds_between(start, stop) * 1000

        private

        def after_results
          Native::Devices.compute_results
          Access.queues
        end
      end
      # rubocop:enable Naming/MethodName
    end
  end
end
