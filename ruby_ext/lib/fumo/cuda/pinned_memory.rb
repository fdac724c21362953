# frozen_string_literal: true

module Fumo
  module CUDA
    # Page-locked host memory, to and from which NArray#get and #set copy without waiting. Reading, writing or
    # freeing it waits for the copy that is under way.
    class PinnedMemory
      def self.from_binary(bytes) = new(Access.string(bytes).bytesize).write(bytes)

      attr_reader :bytesize

      def initialize(bytesize, flags: Runtime::CUDA_HOST_ALLOC_DEFAULT)
        @bytesize = count(bytesize)
        raise ArgumentError, "a pinned buffer needs at least one byte, not #{bytesize}" if @bytesize < 1

        @ptr = Access.queues.create_pinned(@bytesize, flags)
        Access.release_after(self, Access.queues, :release_pinned, @ptr)
      end

      def handle = @ptr || raise(ArgumentError, "the pinned buffer is freed")

      def synchronize
        read(0)
        self
      end

      def read(length = nil, offset = 0)
        length ||= bytesize - count(offset)
        check_range(count(offset), count(length))
        Access.queues.read_pinned(handle, offset, length)
      end
      alias to_binary read

      def write(bytes, offset = 0)
        bytes = Access.string(bytes)
        check_range(count(offset), bytes.bytesize)
        Access.queues.write_pinned(handle, offset, bytes)
        self
      end

      def free
        Access.queues.release_pinned(@ptr) if @ptr
        @ptr = nil
      end

      # Queues a copy `:to_narray` or `:to_pinned`.
      def copy(array, direction, stream)
        Access.check_plain_elements(array, "a copy through pinned memory")
        unless array.byte_size == bytesize
          raise ArgumentError, "the array has #{array.byte_size} bytes, and the pinned buffer #{bytesize}"
        end

        method = direction == :to_narray ? :copy_to_array : :copy_from_array
        Access.queues.public_send(method, handle, array, Stream.handle_of(stream))
        self
      end

      private

      def count(value)
        value.is_a?(Integer) ? value : raise(TypeError, "an Integer is needed here, not #{value.class}")
      end

      def check_range(offset, length)
        return if offset >= 0 && length >= 0 && offset + length <= bytesize

        raise RangeError, "#{length} bytes from #{offset} do not fit a pinned buffer of #{bytesize}"
      end
    end
  end
end
