# frozen_string_literal: true

module Fumo
  module Files
    # What comes before the elements of a .npy file: a signature, a version, and a Python dict, which is never run.
    class NpyHeader
      SIGNATURE = "\x93NUMPY".b.freeze
      # Far more than the highest rank needs.
      MAX_BYTES = 1 << 16
      ALIGNMENT = 64

      VALUE = /'[^']*'|"[^"]*"|True|False|\([^()]*\)/
      PAIR = /["'](\w+)["']\s*:\s*(#{VALUE})/
      DICT = /\A\s*\{(?>\s*#{PAIR}\s*(?:,|(?=\})))*\s*\}\s*\z/
      # Python 2 wrote an L after a long.
      TUPLE = /\A\((?>\s*\d+L?\s*(?:,|(?=\))))*\s*\)\z/

      attr_reader :descr, :shape

      def initialize(descr, shape, fortran_order: false)
        @descr = descr
        @shape = shape
        @fortran_order = fortran_order
      end

      def fortran_order? = @fortran_order

      # In version 1.0, which any shape fits.
      def to_s
        tuple = "(#{shape.join(", ")}#{"," if shape.size == 1})"
        dict = "{'descr': '#{descr}', 'fortran_order': #{fortran_order? ? "True" : "False"}, 'shape': #{tuple}, }"
        text = "#{dict}#{" " * (-(SIGNATURE.size + dict.size + 5) % ALIGNMENT)}\n"
        [SIGNATURE, 1, 0, text.size, text].pack("a*CCva*")
      end

      class << self
        def read(input)
          check_signature(input.read(SIGNATURE.size, "the .npy signature"))
          major, minor = input.read(2, "the version").bytes
          raise FormatError, "unknown .npy version #{major}.#{minor}" unless major.between?(1, 3) && minor == 0

          length = input.read(major == 1 ? 2 : 4, "the header's length").unpack1(major == 1 ? "v" : "V")
          raise FormatError, "the header claims #{length} bytes; the limit is #{MAX_BYTES}" if length > MAX_BYTES

          parse(input.read(length, "the header").force_encoding(Encoding::UTF_8).scrub)
        end

        private

        def check_signature(bytes)
          return if bytes == SIGNATURE
          raise FormatError, "this is a zip archive; read it with load_npz" if bytes.start_with?("PK")
          raise FormatError, "this is a Python pickle, which is never loaded" if bytes.match?(/\A\x80[\x02-\x05]/n)

          raise FormatError, "not a .npy file: it starts with #{bytes.inspect}"
        end

        def parse(text)
          if text.match?(/["']descr["']\s*:\s*\[/)
            raise FormatError, "structured arrays are not supported; save each field as an array of its own"
          end

          pairs = text.match?(DICT) ? text.scan(PAIR).sort : []
          descr, order, shape = pairs.map(&:last)
          unless pairs.map(&:first) == %w[descr fortran_order shape] && descr.start_with?("'", '"') &&
                 %w[True False].include?(order) && shape.match?(TUPLE)
            raise FormatError, "malformed header: #{text.strip[0, 200].inspect}"
          end

          new(descr[1...-1], shape.scan(/\d+/).map(&:to_i), fortran_order: order == "True")
        end
      end
    end
  end
end
