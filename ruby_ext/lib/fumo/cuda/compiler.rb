# frozen_string_literal: true

module Fumo
  module CUDA
    # Compiles a program's own CUDA source, to PTX or to a loaded Module.
    class Compiler
      SOURCE_NAME = "kernel.cu"
      private_constant :SOURCE_NAME

      @modules = {}

      class << self
        def valid_kernel_name?(name) = /\A[A-Za-z_]\w*\z/.match?(name)

        # Forgets the modules that `compile_with_cache` has returned. Each is unloaded once nothing else holds it.
        def clear_modules
          @modules.clear
          nil
        end

        # The toolkit's headers, such as cuda_fp16.h, which NVRTC does not find by itself.
        def cuda_include_dir
          compilers = ENV.fetch("PATH", "").split(File::PATH_SEPARATOR).map { |folder| File.join(folder, "nvcc") }
          beside = compilers.filter_map { |nvcc| File.expand_path("../..", File.realpath(nvcc)) if File.file?(nvcc) }
          folders = [*ENV.fetch("CUDA_PATH", nil), *beside, "/usr/local/cuda", "/opt/cuda"].map { |at| "#{at}/include" }
          folders.find { |folder| File.file?(File.join(folder, "cuda_fp16.h")) } ||
            raise(NVRTCError, "cannot find cuda_fp16.h; set CUDA_PATH to the CUDA Toolkit's folder")
        end

        private

        def remembered(key)
          known = @modules[key]
          known&.loaded? ? known : @modules[key] = yield
        end
      end

      # The PTX or, given name expressions, that and a Hash of their lowered names. With `arch:` it needs no GPU.
      def compile_using_nvrtc(source, options: [], arch: nil, name_expressions: nil)
        expressions = name_expressions.to_a
        program = NVRTCProgram.new(source, name: SOURCE_NAME, name_expressions: expressions)
        ptx = dumping_errors { program.compile(options: with_architecture(options, arch, real: false)) }
        expressions.empty? ? ptx : [ptx, expressions.to_h { |name| [name, program.lowered_name(name)] }]
      ensure
        program&.destroy
      end

      # A Module on the current device: the same one for the same arguments. `extra_source` is only part of the
      # cache's key, to stand for included files.
      def compile_with_cache(source, options: [], arch: nil, cache_dir: nil, extra_source: nil, name_expressions: [])
        Access.gpu("loading a kernel")
        folder = cache_dir || ENV.fetch("CUMO_CACHE_DIR", nil)
        request = [Access.string(source), with_architecture(options, arch, real: true), name_expressions.to_a.uniq,
                   folder && File.path(folder), extra_source.to_s]
        Compiler.send(:remembered, [request.inspect, Device.current_id]) { load_module(*request) }
      end

      private

      def load_module(source, options, expressions, folder, extra_key)
        failure, log, image, lowered =
          Native::GPU.compile_cached(source, SOURCE_NAME, options, expressions, folder, extra_key)
        dumping_errors { raise CompileError.new(log.empty? ? failure : log, source, SOURCE_NAME, options) } if failure
        save_source(source, folder || Native::GPU.cache_folder) if switched_on?("CUMO_CACHE_SAVE_CUDA_SOURCE")
        mod = Module.new
        mod.load(image)
        mod.lowered_names = expressions.zip(lowered).to_h
        mod
      end

      # A card that is newer than NVRTC gets PTX, which its driver compiles.
      def with_architecture(options, arch, real:)
        raise TypeError, "options are an Array of Strings, not #{options.class}" unless options.is_a?(Array)
        return [*options, "-arch=#{arch}"] if arch
        return options if options.any?(/\A(-arch|--gpu-architecture)\b/)

        gpu = Access.gpu("compiling without arch:")
        card = Device.new.compute_capability.to_i
        known = gpu.best_architecture(card)
        [*options, "-arch=#{real && known == card ? "sm" : "compute"}_#{known}"]
      end

      def dumping_errors
        yield
      rescue CompileError => e
        e.dump($stderr) if switched_on?("CUMO_DUMP_CUDA_SOURCE_ON_ERROR")
        raise
      end

      def save_source(source, folder)
        require "digest"
        File.write(File.join(folder, "#{Digest::SHA256.hexdigest(source)}.cu"), source) unless folder.empty?
      rescue SystemCallError => e
        warn "Fumo cannot save a kernel's source: #{e.message}"
      end

      def switched_on?(variable) = ENV.fetch(variable, nil) == "1"
    end
  end
end
