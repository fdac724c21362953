# frozen_string_literal: true

require "tempfile"
require_relative "command"

module Fumo
  module CLI
    # fumo record
    class Record < Command
      USAGE = "record -o MANIFEST [OPTIONS] -- COMMAND..."
      SUMMARY = "Run a command, and write a manifest of the kernels that it needs"
      SIGNATURE = "fumo manifest"

      private

      def define_options(parser)
        parser.on("-o", "--output MANIFEST", "The file to write")
        parser.on("--append", "Keep what the file already holds")
        parser.on("--for BACKEND", %w[cuda cpu], "On a CPU, follow this back end's flushes exactly: cuda or cpu")
        parser.on("--json", "Print JSON, and send the command's output to standard error")
      end

      def runs_a_program? = true

      def call(command)
        @path = @options[:output] or raise UsageError, "name the manifest with -o"
        raise UsageError, "give a command to run after --" if command.empty?

        refuse_to_overwrite
        kept = @options[:append] ? graphs_in(@path) : []
        # In the same folder, so that a rename puts it in place whole.
        Tempfile.create([".fumo", ".tmp"], File.dirname(@path)) do |file|
          status = run(command, File.expand_path(file.path))
          # A run that failed may have stopped early, so it only adds.
          kept = graphs_in(@path) unless status == 0
          write(file.path, kept | graphs_in(file.path), status)
        end
      end

      def refuse_to_overwrite
        raise "cannot write #{@path}" unless File.writable?(File.dirname(@path)) && !File.directory?(@path)
        return unless File.exist?(@path)
        return if File.file?(@path) && [nil, SIGNATURE].include?(File.binread(@path, SIGNATURE.size))

        raise "#{@path} is not a manifest, so it is left alone"
      end

      def graphs_in(path) = File.size?(path) ? Tools.graph_texts([path, File.binread(path)]) : []

      def run(command, manifest)
        environment = child_environment.merge("FUMO_RECORD" => manifest)
        environment["FUMO_RECORD_FOR"] = @options[:for] if @options[:for]
        child = spawn(environment, [command.first] * 2, *command.drop(1), out: @options[:json] ? :err : :out)
        # A server is recorded until it is stopped. The terminal sends its interrupt to the child too.
        handlers = { INT: trap(:INT) { nil }, TERM: trap(:TERM) { Process.kill(:TERM, child) } }
        status = Process.wait2(child).last
        status.exitstatus || 128 + status.termsig
      ensure
        handlers&.each { |signal, handler| trap(signal, handler) }
      end

      def write(temporary, graphs, status)
        written = status == 0 || graphs.any?
        if written
          File.binwrite(temporary, Tools.manifest_header + graphs.sort.join)
          File.chmod(0o666 & ~File.umask, temporary)
          File.rename(temporary, @path)
        end
        report({ manifest: (@path if written), graphs: graphs.size, status: status }) if @options[:json]
        warn "fumo: the command ended with status #{status}" unless status == 0
        warn "fumo: #{@path} holds #{Text.count(graphs.size, "graph")}" if written && !@options[:json]
        warn "fumo: nothing was flushed; does the program use Fumo? Try -- fumo run SCRIPT" if written && graphs.empty?
        status
      end
    end
  end
end
