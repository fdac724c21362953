# frozen_string_literal: true

module Fumo
  module CUDA
    # The ways into the extension, which differ in what they do where there is no GPU, and checks of what goes in.
    module Access
      class << self
        def gpu? = Fumo.backend == :cuda

        # For streams, events and pinned memory, which work anywhere.
        def queues = gpu? ? Native::GPU : WithoutGPU

        # For NVRTC, which needs the toolkit but no GPU.
        def toolkit
          return Native::GPU if Native.const_defined?(:GPU, false)

          raise NVRTCError, "compiling CUDA needs the CUDA Toolkit, and this Fumo was built without it"
        end

        def gpu(purpose)
          return Native::GPU if gpu?

          raise CUDA::RuntimeError, "#{purpose} needs a GPU, and Fumo is running on the CPU (FUMO_LOG=info says why)"
        end

        # Calls `release` of `receiver` with the handle once `owner` has been collected, unless that has been done.
        def release_after(owner, receiver, release, handle)
          ObjectSpace.define_finalizer(owner, releaser(receiver, release, handle))
        end

        def string(value) = String.try_convert(value) || raise(TypeError, "a String is needed here, not #{value.class}")

        def array?(value) = value.is_a?(Mixins::ArrayMethods)

        # For code that gets an array's bytes, and no strides.
        def check_plain_elements(array, purpose)
          space = array.send(:namespace) if array?(array)
          if space.nil? || array.is_a?(space::Bit) || array.is_a?(space::RObject)
            raise TypeError, "#{purpose} needs an array of numbers, not #{array.class}"
          end
          return if array.empty? || array.contiguous?

          raise ArgumentError, "#{purpose} needs a contiguous array; dup this view first"
        end

        private

        def releaser(receiver, release, handle)
          proc do
            receiver.public_send(release, handle)
          rescue ArgumentError
            nil
          end
        end
      end
    end
  end
end
