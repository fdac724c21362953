# frozen_string_literal: true

require_relative "text"

module Fumo
  # What Fumo.explain gives. docs/inspecting.md describes its text and its data.
  class Explanation
    # Each is a Hash of :nodes, :kernels and :runs, which is 0 for the pending one.
    attr_reader :flushes, :backend

    def initialize(flushes, backend:, source:)
      @flushes = flushes
      @backend = backend
      @with_source = source
    end

    def kernels = flushes.flat_map { |flush| flush[:kernels] }

    # CUDA or LLVM IR, for every generated kernel.
    def source = kernels.filter_map { |kernel| kernel[:source] }.join("\n")

    def to_h = { backend: backend, flushes: flushes }

    def to_s
      return "Nothing is pending: the values are stored, or were small enough to compute at once.\n" if flushes.empty?

      flushes.map { |flush| flush_text(flush) }.join("\n")
    end

    alias inspect to_s

    # A Graphviz picture, with a box around each kernel.
    def to_dot
      body = flushes.each_with_index.flat_map { |flush, number| flush_dot(flush, "f#{number}") }
      "digraph fumo {\n  node [shape=box, fontname=monospace];\n#{body.map { |line| "  #{line}\n" }.join}}\n"
    end

    private

    def flush_text(flush)
      nodes, kernels, runs = flush.values_at(:nodes, :kernels, :runs)
      inputs, operations = nodes.partition { |node| %w[stored constant].include?(node[:kind]) }
      state = runs == 0 ? "Pending" : "Ran #{Text.count(runs, "time")} in the block"
      heading = "#{state}: #{Text.count(operations.size, "operation")} in #{Text.count(kernels.size, "kernel")}"
      stored = inputs.select { |node| node[:kind] == "stored" }
      "#{heading}, on #{backend}\n#{indent(Text.table(stored.map { |node| node_row(node) }))}" +
        kernels.map { |kernel| kernel_text(kernel, nodes) }.join
    end

    def kernel_text(kernel, nodes)
      members = kernel[:members].map { |member| nodes[member[:id]] }
      notes = kernel[:members].filter_map { |member| "stores %#{member[:id]}, as #{member[:cut]}\n" if member[:cut] }
      text = Text.table(members.map { |node| node_row(node) }) + notes.join + analysis(kernel)
      text += kernel[:source] if @with_source && kernel[:source]
      "#{kernel[:name]}: #{kernel[:kind]} #{kernel[:extents]}, moves #{Text.bytes(kernel[:bytes])}\n#{indent(text)}"
    end

    def analysis(kernel)
      llvm = kernel[:llvm]
      lines = []
      lines << "CUDA: blocks of #{kernel[:threads]} threads, vector width #{kernel[:width]}\n" if kernel[:threads]
      lines << "LLVM: no analysis, as #{kernel[:why_no_analysis]}\n" if kernel[:why_no_analysis]
      if llvm
        lines << "LLVM: #{llvm[:instructions]} instructions after simplification, " \
                 "#{Text.count(llvm[:vector_operations], "vector operation")}, vector width #{llvm[:vector_width]}\n"
      end
      lines.join
    end

    def node_row(node)
      ["%#{node[:id]} = #{[operation(node), *node[:operands].map { |id| "%#{id}" }].join(" ")}", type(node),
       Text.lines([*node[:line]])]
    end

    def operation(node)
      name = node[:operation]&.downcase
      node[:kind] == "reduce" ? "reduce #{name}" : name || node[:kind]
    end

    def type(node) = "#{node[:dtype]}#{node[:shape]}"

    def indent(text) = text.gsub(/^(?=.)/, "  ")

    # A node that several kernels compute is drawn in each.
    def flush_dot(flush, prefix)
      nodes = flush[:nodes]
      latest = nodes.to_h { |node| [node[:id], "#{prefix}_#{node[:id]}"] }
      lines = nodes.select { |node| node[:kind] == "stored" }.map { |node| node_dot(node, latest[node[:id]]) }
      flush[:kernels].each_with_index do |kernel, number|
        lines.concat(kernel_dot(kernel, "#{prefix}_k#{number}", nodes, latest))
      end
      lines
    end

    def kernel_dot(kernel, prefix, nodes, latest)
      members = kernel[:members].map { |member| nodes[member[:id]] }
      edges = members.flat_map do |node|
        earlier_stage = latest[node[:id]] if node[:kind] == "reduce" && !members.include?(nodes[node[:operands][0]])
        sources = earlier_stage&.include?("_k") ? [earlier_stage] : latest.values_at(*node[:operands])
        latest[node[:id]] = "#{prefix}_#{node[:id]}"
        sources.map { |source| "#{source} -> #{latest[node[:id]]};" }
      end
      ["subgraph cluster_#{prefix} {", "  label=#{quote([kernel[:name]])};",
       *members.map { |node| "  #{node_dot(node, latest[node[:id]])}" }, "}", *edges]
    end

    def node_dot(node, name)
      lines = ["%#{node[:id]} #{operation(node)}", type(node), Text.lines([*node[:line]])]
      "#{name} [label=#{quote(lines.reject(&:empty?))}];"
    end

    def quote(lines) = "\"#{lines.map { |line| line.gsub(/["\\]/) { |special| "\\#{special}" } }.join("\\n")}\""
  end
end
