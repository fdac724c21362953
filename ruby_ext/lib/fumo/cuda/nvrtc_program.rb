# frozen_string_literal: true

module Fumo
  module CUDA
    # CUDA source, with the headers that it includes, to compile to PTX.
    class NVRTCProgram
      def initialize(source, name: "default_program", headers: [], include_names: [], name_expressions: [])
        @source = source
        @name = name
        @ptr = NVRTC.nvrtcCreateProgram(source, name, headers, include_names)
        Access.release_after(self, NVRTC, :nvrtcDestroyProgram, @ptr)
        name_expressions.each { |expression| NVRTC.nvrtcAddNameExpression(@ptr, expression) }
      end

      def compile(options: [])
        NVRTC.nvrtcCompileProgram(handle, options)
        NVRTC.nvrtcGetPTX(handle)
      rescue NVRTCError
        log = NVRTC.nvrtcGetProgramLog(handle)
        raise if log.empty?

        raise CompileError.new(log, @source, @name, options), cause: nil
      end

      def lowered_name(expression) = NVRTC.nvrtcGetLoweredName(handle, expression)

      def destroy
        NVRTC.nvrtcDestroyProgram(@ptr) if @ptr
        @ptr = nil
      end

      private

      def handle = @ptr || raise(ArgumentError, "the program is destroyed")
    end
  end
end
