# frozen_string_literal: true

require_relative "command"

module Fumo
  module CLI
    # fumo doctor. It fails only if Fumo cannot give right answers here; what would merely help is listed as missing.
    class Doctor < Command
      USAGE = "doctor [OPTIONS]"
      SUMMARY = "Say which back end will run and why, list what was found, and try a kernel"
      GPU_NEEDS = ["CUDA", "NVIDIA driver", "GPU", "NVRTC"].freeze
      # Large enough to be lazy, and repeated often enough to be compiled, on either back end.
      TRIAL_SIZE = 1 << 16
      TRIAL_TURNS = 3

      private

      def call(arguments)
        refuse_arguments(arguments)
        faults = Tools.variables.filter_map { |variable| variable[:fault] }
        findings = versions + settings(faults)
        findings += Tools.findings + [cache] if faults.empty?
        backend, reason = choice(findings)
        findings << trial if backend
        healthy = !backend.nil? && findings.last[:found]
        report({ ok: healthy, backend: backend, reason: reason, findings: findings }) do
          rows = findings.map { |finding| [finding[:found] ? "ok" : "missing", finding[:name], finding[:detail].scrub] }
          "Back end: #{backend || "none"}, as #{reason}\n\n#{Text.table(rows)}"
        end
        healthy ? 0 : 1
      end

      def finding(name, found, detail) = { name: name, found: found, detail: detail }

      def versions = [finding("Fumo", true, VERSION), finding("Ruby", true, "#{RUBY_VERSION} (#{RUBY_PLATFORM})")]

      def settings(faults) = (faults + Tools.unknown_variables).map { |fault| finding("setting", false, fault) }

      def cache
        Tools.require_writable_cache
        finding("cache", true,
                "#{Tools.cache_settings[:folder]}, #{Text.count(Tools.cache_entries(false).size, "entry", "entries")}")
      rescue RuntimeError => e
        finding("cache", false, "#{e.message}; until FUMO_CACHE_DIR names a folder that you alone can write, " \
                                "no new kernel is kept")
      end

      def choice(findings)
        backend = Fumo.backend
        wanted = ENV.fetch("FUMO_BACKEND", "")
        return [backend, "FUMO_BACKEND is #{wanted}"] if wanted == backend.to_s
        return [backend, "a usable GPU was found"] if backend == :cuda

        lack = findings.find { |finding| GPU_NEEDS.include?(finding[:name]) && !finding[:found] }
        [backend, "there is no usable GPU: #{lack ? lack[:detail] : "it would not start; FUMO_BACKEND=cuda says why"}"]
      rescue BackendError, ArgumentError, NoMemoryError => e
        [nil, e.message]
      end

      def trial
        require "fumo"
        values = Fumo::Int64.new(TRIAL_SIZE).seq
        Fumo.eval(values)
        sums = Array.new(TRIAL_TURNS) { (values * 2 + 1).sum.to_i }.uniq
        return finding("kernel", false, "gave #{sums}, not #{TRIAL_SIZE**2}") unless sums == [TRIAL_SIZE**2]

        compiles, hits = Fumo.stats.values_at(:compiles, :disk_hits)
        how = (compiles > 0 && "compiled") || (hits > 0 && "loaded from the cache") || "interpreted"
        finding("kernel", true, "was #{how}, and gave the right answer")
      rescue RuntimeError, NoMemoryError => e
        finding("kernel", false, e.message)
      end
    end
  end
end
