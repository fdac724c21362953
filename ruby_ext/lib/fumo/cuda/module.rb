# frozen_string_literal: true

module Fumo
  module CUDA
    # Compiled code, loaded on the device that was current. With a block, it is unloaded when the block ends.
    class Module
      # Name expressions, such as "scale<float>", and the names that they have in the code.
      attr_accessor :lowered_names

      def initialize
        @ptr = nil
        @lowered_names = {}
        yield self if block_given?
      ensure
        unload if block_given?
      end

      # A cubin, a fatbin or PTX, in place of what was loaded before.
      def load(image) = adopt(Driver.cuModuleLoadData(image))
      def load_file(path) = adopt(Driver.cuModuleLoad(path))
      def loaded? = !@ptr.nil?

      def unload
        Driver.cuModuleUnload(@ptr) if @ptr
        @ptr = nil
      end

      def get_function(name)
        Function.new(self, Driver.cuModuleGetFunction(handle, lowered_names.fetch(name, name)), name)
      end

      # The bytes of a `__device__` variable.
      def get_global_var(name) = Driver.cuModuleGetGlobal(handle, name)

      private

      def handle = @ptr || raise(ArgumentError, "no module is loaded")

      def adopt(handle)
        unload
        Access.release_after(self, Driver, :cuModuleUnload, handle)
        @ptr = handle
      end
    end
  end
end
