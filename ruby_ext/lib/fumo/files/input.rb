# frozen_string_literal: true

require_relative "elements"

module Fumo
  module Files
    # Bytes that may end sooner than a header says. Memory is taken only for those known to exist.
    class Input
      # `size` is how many bytes are left, if that is known. A regular file tells it, and can be mapped.
      def initialize(io, size: nil, mmap: false)
        @io = io
        @direct = io.is_a?(File) && io.stat.file?
        @left = @direct ? io.size - io.pos : size
        @mmap = mmap
      end

      attr_reader :left

      def read(count, what)
        take(count, what)
        bytes = String.new
        while bytes.bytesize < count
          chunk = @io.read([count - bytes.bytesize, Elements::CHUNK_BYTES].min)
          truncated(count, bytes.bytesize, what) if chunk.nil? || chunk.empty?
          bytes << chunk.force_encoding(Encoding::BINARY)
        end
        bytes
      end

      def read_array(space, type_name, shape)
        type = space.const_get(type_name)
        count = Elements.claimed_bytes(type, shape)
        what = "the data of shape #{shape}"
        return read_directly(type, shape, count, what) if @direct
        return space::Bit.cast(space::UInt8.from_binary(read(count, what), shape).ne(0)) if type == space::Bit

        type.from_binary(read(count, what), shape)
      end

      private

      def read_directly(type, shape, count, what)
        take(count, what)
        array = Native.read_file(type, shape, @io.fileno, @io.pos, @mmap)
        @io.seek(count, IO::SEEK_CUR)
        array
      end

      def take(count, what)
        return unless @left

        truncated(count, @left, what) if count > @left
        @left -= count
      end

      def truncated(count, found, what)
        raise FormatError, "truncated: #{what} needs #{count} bytes, but only #{found} are left"
      end
    end
  end
end
