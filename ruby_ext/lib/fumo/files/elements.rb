# frozen_string_literal: true

module Fumo
  module Files
    # Elements as every format here lays them out: row-major and little-endian, with a byte for each Bit.
    module Elements
      MAX_RANK = 62
      MAX_COUNT = 2**56
      # Bounds the Strings that a save or a load makes.
      CHUNK_BYTES = 4 << 20

      class << self
        def item_bytes(type) = type::ELEMENT_BYTE_SIZE.ceil

        # The bytes of an array whose shape a file claims.
        def claimed_bytes(type, shape)
          raise FormatError, "the shape has #{shape.size} axes; the limit is #{MAX_RANK}" if shape.size > MAX_RANK
          raise FormatError, "the shape #{shape} is too large" if (shape - [0]).inject(1, :*) > MAX_COUNT

          shape.inject(item_bytes(type), :*)
        end

        # The code of the array's type in `codes`, a Hash from a format's codes to class names.
        def code_for(array, codes, format)
          name = Mixins::NumoExchange.type_name(array).to_sym
          codes.key(name) or raise TypeError, "#{format} has no type for #{array.class}; cast it to one of " \
                                              "#{codes.values.join(", ")}"
        end

        def write(io, array)
          return if array.empty?

          flat = array.reshape(array.size)
          flat = flat.send(:namespace)::UInt8.cast(flat) if flat.class::ELEMENT_BIT_SIZE == 1
          Fumo.eval(flat)
          step = CHUNK_BYTES / item_bytes(flat.class)
          0.step(flat.size - 1, step) do |start|
            io << flat[start...[start + step, flat.size].min].to_binary.force_encoding(Encoding::BINARY)
          end
        end
      end
    end
  end
end
