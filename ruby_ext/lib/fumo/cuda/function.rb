# frozen_string_literal: true

module Fumo
  module CUDA
    # A kernel of a Module, which it keeps from being collected.
    class Function
      attr_reader :name, :ptr

      def initialize(mod, ptr, name)
        @mod = mod
        @ptr = ptr
        @name = name
      end

      # An array goes as a pointer, an Integer as a `long long`, a Float as a `double`, and a String as its bytes.
      # The launch counts as a write to every array.
      def launch(arguments, grid:, block:, shared_mem: 0, stream: nil)
        unless shared_mem.is_a?(Integer) && shared_mem >= 0
          raise ArgumentError, "shared_mem is a number of bytes, not #{shared_mem.inspect}"
        end

        Driver.cuLaunchKernel(ptr, *sizes(grid, :grid), *sizes(block, :block), shared_mem, Stream.handle_of(stream),
                              arguments)
      end

      private

      def sizes(given, keyword)
        list = given.is_a?(Array) ? given : [given]
        return [*list, 1, 1].first(3) if list.size.between?(1, 3) && list.all? { |n| n.is_a?(Integer) && n > 0 }

        raise ArgumentError, "#{keyword} takes one to three positive Integers, not #{given.inspect}"
      end
    end
  end
end
