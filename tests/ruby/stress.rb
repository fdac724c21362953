# frozen_string_literal: true

# Usage: ruby -r./tests/ruby/stress TEST
# Turns GC.stress on inside the extension, where a collection can do harm: for the first call that each line makes of
# each native method. The heap is compacted before the first call of all to a method.
module Stress
  MINOR = 1
  # These allocate for each element.
  WALKS = /\A(to_a|each|map|format)/

  @native = Hash.new { |known, owner| known[owner] = owner.to_s.match?(/\A(#<Class:)?[CFN]umo/) }.compare_by_identity
  @callers = Hash.new { |known, name| known[name] = {} }
  @calls = 0

  class << self
    attr_reader :calls

    def enter(call)
      return unless @native[call.defined_class] && !GC.stress

      seen = @callers[call.method_id]
      site = [call.path, call.lineno]
      return if seen.key?(site) || long_walk?(call)

      GC.compact if seen.empty?
      @stressed = call.method_id
      seen[site] = @calls += 1
      GC.stress = MINOR
    end

    def leave(call) = call.method_id == @stressed && GC.stress = false
    def long_walk?(call) = call.method_id.match?(WALKS) && call.self.respond_to?(:size) && call.self.size > 300
  end

  TracePoint.trace(:c_call) { |call| enter(call) }
  TracePoint.trace(:c_return) { |call| leave(call) }
end
