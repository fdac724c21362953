# frozen_string_literal: true

module Fumo
  module CUDA
    # Links PTX into a cubin. With a block, it is destroyed when the block ends.
    class LinkState
      def initialize
        @ptr = Driver.cuLinkCreate
        Access.release_after(self, Driver, :cuLinkDestroy, @ptr)
        yield self if block_given?
      ensure
        destroy if block_given?
      end

      def add_ptr_data(ptx, name) = Driver.cuLinkAddData(handle, Driver::CU_JIT_INPUT_PTX, ptx, name)
      def complete = Driver.cuLinkComplete(handle)

      def destroy
        Driver.cuLinkDestroy(@ptr) if @ptr
        @ptr = nil
      end

      private

      def handle = @ptr || raise(ArgumentError, "the link state is destroyed")
    end
  end
end
