# frozen_string_literal: true

require "etc"
require_relative "command"
require_relative "progress_bar"

module Fumo
  module CLI
    # fumo warm
    class Warm < Command
      USAGE = "warm [MANIFEST...] [OPTIONS]"
      SUMMARY = "Compile the manifests' kernels, or a standard set, into the cache. It needs no GPU"
      STANDARD_SET = File.expand_path("../../../../kernel_cache/standard.fumo", __dir__)

      private

      def define_options(parser)
        parser.on("--arch LIST", Array, "Such as sm_80,sm_90 or cpu. By default, what would run here") do |names|
          [*@options[:arch], *names.map { |name| checked_architecture(name) }].uniq
        end
        parser.on("-j", "--jobs N", Integer, "Compiles at once. By default, one for each core") do |jobs|
          jobs > 0 ? jobs : raise(OptionParser::InvalidArgument, jobs.to_s)
        end
        parser.on("-q", "--quiet", "Show no progress")
        super
      end

      def checked_architecture(name)
        return name if name&.match?(/\A(cpu|sm_[1-9]\d{1,2})\z/)

        raise UsageError, "--arch takes cpu and names such as sm_90, not '#{name}'"
      end

      def call(paths)
        raise UsageError, "--arch needs a name" if @options[:arch] == []

        manifests = (paths.empty? ? [STANDARD_SET] : paths).flat_map { |path| [path, File.binread(path)] }
        architectures = @options[:arch] || local_architectures
        sources = architectures.map { |name| backend_of(name) }.uniq.to_h do |backend|
          [backend, Tools.kernel_sources(manifests, backend)]
        end
        Tools.require_writable_cache
        results = architectures.map { |name| warm(name, sources[backend_of(name)]) }
        architectures.each { |name| check_kept(name, sources[backend_of(name)]) }
        summarise(results)
      end

      def backend_of(architecture) = architecture == "cpu" ? :cpu : :cuda

      def local_architectures
        backend = Tools.variables.find { |variable| variable[:name] == "FUMO_BACKEND" }[:value]
        backend == "cpu" ? ["cpu"] : Tools.gpu_architectures.uniq.map { |number| "sm_#{number}" }
      rescue BackendError => e
        backend == "cuda" ? raise("there is no GPU to ask, so give --arch: #{e.message}") : ["cpu"]
      end

      def warm(architecture, sources)
        started = Process.clock_gettime(Process::CLOCK_MONOTONIC)
        bar = ProgressBar.new(architecture, sources.size) unless @options[:quiet]
        compiled = in_parallel(sources) { |source| compile(source, architecture).tap { bar&.advance } }.count(true)
        { arch: architecture, kernels: sources.size, compiled: compiled, cached: sources.size - compiled,
          seconds: (Process.clock_gettime(Process::CLOCK_MONOTONIC) - started).round(2) }
      end

      # The compilers run without Ruby's lock, so threads suffice.
      def in_parallel(items, &work)
        queue = items.each_with_object(Queue.new) { |item, all| all << item }.close
        workers = Array.new([@options[:jobs] || Etc.nprocessors, items.size].min) do
          Thread.new do
            Thread.current.report_on_exception = false
            Enumerator.produce { queue.pop or raise StopIteration }.map(&work)
          ensure
            queue.clear
          end
        end
        workers.flat_map(&:value)
      end

      def compile(source, architecture)
        Tools.precompile(source[:text], architecture.delete_prefix("sm_").to_i)
      rescue InternalError, BackendError => e
        raise e.message.start_with?("cannot load") ? e : "#{source[:origin]}: #{e.message}"
      end

      # A run shrugs off a failed write, but here the write is the whole point.
      def check_kept(architecture, sources)
        return if sources.none? { |source| compile(source, architecture) }

        raise "the cache did not keep every kernel; free some disk space or raise FUMO_CACHE_SIZE"
      end

      def summarise(results)
        folder = Tools.cache_settings[:folder]
        report({ cache: folder, targets: results }) do
          results.map do |result|
            "#{result[:arch]}: #{Text.count(result[:kernels], "kernel")}, #{result[:compiled]} compiled and " \
              "#{result[:cached]} already cached, in #{folder} (#{result[:seconds]} s)"
          end
        end
        0
      end
    end
  end
end
