# frozen_string_literal: true

module Fumo
  module CUDA
    # The calls of CUDA's driver that Cumo has. Modules, functions and link states are Integer handles.
    module Driver
      CU_JIT_INPUT_CUBIN = 0
      CU_JIT_INPUT_PTX = 1
      CU_JIT_INPUT_FATBINARY = 2
      CU_JIT_INPUT_OBJECT = 3
      CU_JIT_INPUT_LIBRARY = 4

      # rubocop:disable Naming/MethodName
      class << self
        def cuDeviceGet(ordinal) = gpu.device(ordinal)
        def cuCtxCreate(flags, device) = gpu.create_context(flags, device)
        def cuCtxGetCurrent = gpu.current_context

        def cuLinkCreate = gpu.create_linker
        def cuLinkAddData(state, type, data, name) = gpu.link_data(state, type, data, name)
        def cuLinkAddFile(state, type, path) = gpu.link_file(state, type, File.path(path))
        def cuLinkComplete(state) = gpu.complete_link(state)
        def cuLinkDestroy(state) = gpu.release_linker(state)

        def cuModuleLoad(path) = gpu.load_file(File.path(path))
        def cuModuleLoadData(image) = gpu.load_image(image)
        def cuModuleUnload(mod) = gpu.release_module(mod)
        def cuModuleGetFunction(mod, name) = gpu.function(mod, name)
        def cuModuleGetGlobal(mod, name) = gpu.read_global(mod, name)

        # `sizes` are the grid's three, the block's three, and the bytes of shared memory. A nil stream is the
        # current one.
        def cuLaunchKernel(function, *sizes, stream, arguments)
          raise ArgumentError, "wrong number of arguments (given #{sizes.size + 3}, expected 10)" if sizes.size != 7
          raise TypeError, "a kernel's arguments are an Array, not #{arguments.class}" unless arguments.is_a?(Array)

          arguments.each { |value| Access.check_plain_elements(value, "a kernel") if Access.array?(value) }
          gpu.launch(function, sizes, stream || Runtime.current_stream, arguments, [])
        end

        private

        def gpu = Access.gpu("CUDA's driver")
      end
      # rubocop:enable Naming/MethodName
    end
  end
end
