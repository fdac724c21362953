# frozen_string_literal: true

module Fumo
  module CUDA
    # The calls of NVRTC that Cumo has. They need the CUDA Toolkit, but no GPU. A program is an Integer handle.
    module NVRTC
      Program = Struct.new(:source, :name, :headers, :header_names, :expressions, :log, :ptx, :lowered_names)
      PROGRAMS = Handles.new("an NVRTC program")
      private_constant :Program, :PROGRAMS

      # rubocop:disable Naming/MethodName
      class << self
        def nvrtcVersion = Access.toolkit.nvrtc_version

        def nvrtcCreateProgram(source, name, headers, header_names)
          headers, header_names = [headers, header_names].map { |list| texts(list) }
          unless headers.size == header_names.size
            raise ArgumentError, "there are #{headers.size} headers, but #{header_names.size} names for them"
          end

          PROGRAMS.add(Program.new(*texts([source, name]), headers, header_names, [], "", nil, {}))
        end

        def nvrtcDestroyProgram(program) = PROGRAMS.release(program)

        def nvrtcAddNameExpression(program, expression)
          PROGRAMS[program].expressions.concat(texts([expression]))
          nil
        end

        def nvrtcCompileProgram(handle, options)
          program = PROGRAMS[handle]
          failure, program.log, ptx, lowered = Access.toolkit.compile_ptx(
            program.source, program.name, options, program.headers, program.header_names, program.expressions
          )
          program.ptx = failure ? nil : ptx.force_encoding(Encoding::UTF_8)
          program.lowered_names = program.expressions.zip(lowered).to_h
          raise NVRTCError, "nvrtcCompileProgram failed: #{failure}\n#{program.log}" if failure
        end

        def nvrtcGetProgramLog(program) = PROGRAMS[program].log

        def nvrtcGetPTX(program)
          PROGRAMS[program].ptx || raise(NVRTCError, "nvrtcGetPTX failed: the program has not been compiled")
        end

        def nvrtcGetLoweredName(program, expression)
          PROGRAMS[program].lowered_names[expression] ||
            raise(NVRTCError, "nvrtcGetLoweredName failed: #{expression.inspect} was not added and then compiled")
        end

        private

        def texts(list)
          raise TypeError, "an Array of Strings is needed here, not #{list.class}" unless list.is_a?(Array)

          list.map { |text| Access.string(text).dup }
        end
      end
      # rubocop:enable Naming/MethodName
    end
  end
end
