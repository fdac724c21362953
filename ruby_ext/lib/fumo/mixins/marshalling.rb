# frozen_string_literal: true

module Fumo
  module Mixins
    # Numo's Marshal record: [version, shape, flags, data].
    module Marshalling
      RECORD_VERSION = 1
      BYTE_SWAPPED = 1
      private_constant :RECORD_VERSION, :BYTE_SWAPPED

      def marshal_dump = [RECORD_VERSION, shape, byte_swapped? ? BYTE_SWAPPED : 0, marshal_data]

      # A damaged record is refused before anything is allocated or changed.
      def marshal_load(record)
        extents, flags, data = checked_record(record)
        check_marshal_data(data, extents.inject(1, :*))
        initialize(extents)
        restore_marshal_data(data, flags.anybits?(BYTE_SWAPPED))
        self
      end

      private

      def checked_record(record)
        raise ArgumentError, "marshal argument should be array" unless record.is_a?(Array)
        raise ArgumentError, "marshal array size should be 4" unless record.size == 4

        version, extents, flags, data = record
        unless RECORD_VERSION.eql?(version)
          raise ArgumentError, "NArray marshal version #{version.inspect} is not supported (only version 1)"
        end
        raise ArgumentError, "marshal shape should be an array of non-negative integers" unless extents?(extents)
        raise ArgumentError, "marshal flags should be an integer" unless flags.is_a?(Integer)

        [extents, flags, data]
      end

      def extents?(extents) = extents.is_a?(Array) && extents.all? { |extent| extent.is_a?(Integer) && extent >= 0 }

      # RObject has its own versions of the rest.

      def marshal_data = to_binary

      def check_marshal_data(data, count)
        raise TypeError, "marshal data should be a String, not #{data.class}" unless data.is_a?(String)
        return if data.bytesize * 8 >= count * self.class::ELEMENT_BIT_SIZE

        raise ArgumentError, "marshal data of #{data.bytesize} bytes is too short for #{count} elements"
      end

      def restore_marshal_data(data, swapped)
        Native.set_byte_swapped(self, false)
        return if empty?

        store_binary(data)
        store(swap_byte) if swapped && self.class::ELEMENT_BIT_SIZE > 8
      end
    end
  end
end
