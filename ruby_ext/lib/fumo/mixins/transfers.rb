# frozen_string_literal: true

module Fumo
  module Mixins
    # Copies between an array and host memory, which need not wait if that memory is pinned.
    module Transfers
      # Takes the bytes of a CUDA::PinnedMemory or a String as the elements.
      def set(source, stream: nil)
        if source.is_a?(String)
          refuse_stream(stream)
          store_binary(source)
        else
          pinned_memory(source).copy(self, :to_narray, stream)
        end
        self
      end

      # Copies the elements into a CUDA::PinnedMemory and returns that, or with none returns them as a String.
      def get(target = nil, stream: nil)
        return pinned_memory(target).copy(self, :to_pinned, stream) unless target.nil?

        refuse_stream(stream)
        to_binary
      end

      private

      def pinned_memory(buffer)
        return buffer if buffer.is_a?(CUDA::PinnedMemory)

        raise TypeError, "a CUDA::PinnedMemory is needed here, not #{buffer.class}"
      end

      def refuse_stream(stream)
        raise ArgumentError, "stream: needs a CUDA::PinnedMemory, since a String is copied at once" if stream
      end
    end
  end
end
