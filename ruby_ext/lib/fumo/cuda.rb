# frozen_string_literal: true

module Fumo
  # Device control and users' own kernels. Every namespace has this one module as CUDA and as Cuda.
  module CUDA
    # Work on arrays failed on the GPU, a call of Runtime failed, or there is no GPU.
    class RuntimeError < BackendError; end
    # Loading, linking or launching a user's code failed.
    class DriverError < BackendError; end
    class NVRTCError < BackendError; end
    class CublasError < BackendError; end
    class CUDNNError < BackendError; end
    # GPU memory ran out, even after a collection.
    class OutOfMemoryError < BackendError; end

    # Cumo has this name, with nothing in it.
    module Cublas; end

    {
      CompileError: "compile_error", Compiler: "compiler", Device: "device", Driver: "driver",
      ElementwiseKernel: "elementwise_kernel", Event: "event", Function: "function", LinkState: "link_state",
      MemoryPool: "memory_pool", Module: "module", NVRTC: "nvrtc", NVRTCProgram: "nvrtc_program",
      PinnedMemory: "pinned_memory", ReductionKernel: "reduction_kernel", Runtime: "runtime", Stream: "stream",
      Access: "access", Axes: "axes", CallPlan: "call_plan", ElementType: "element_type", Handles: "handles",
      Invocation: "invocation", Signature: "signature", UserKernel: "user_kernel", WithoutGPU: "without_gpu"
    }.each { |name, file| autoload name, "#{__dir__}/cuda/#{file}.rb" }
    private_constant :Access, :Axes, :CallPlan, :ElementType, :Handles, :Invocation, :Signature, :UserKernel,
                     :WithoutGPU

    # The milliseconds from one recorded Event to another. It waits for both.
    def self.get_elapsed_time(start, stop) = Runtime.cudaEventElapsedTime(Event.handle_of(start), Event.handle_of(stop))

    %i[CUDNN Cudnn].each { |name| autoload name, File.expand_path("cuda/cudnn", __dir__) }
  end
end
