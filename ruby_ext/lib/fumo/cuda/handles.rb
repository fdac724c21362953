# frozen_string_literal: true

module Fumo
  module CUDA
    # Objects that a program knows by an Integer. No number is used twice, so a stale one is refused.
    class Handles
      def initialize(kind)
        @kind = kind
        @objects = {}
        @last = 0
        @numbering = Mutex.new
      end

      def add(object)
        handle = @numbering.synchronize { @last += 1 }
        @objects[handle] = object
        handle
      end

      def [](handle)
        raise TypeError, "the handle of #{@kind} is an Integer, not #{handle.class}" unless handle.is_a?(Integer)

        @objects.fetch(handle) { raise ArgumentError, "not the handle of #{@kind} that exists" }
      end

      def release(handle)
        self[handle]
        @objects.delete(handle)
        nil
      end
    end
  end
end
