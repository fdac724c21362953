# frozen_string_literal: true

require_relative "atomic_write"
require_relative "input"
require_relative "npy_header"

module Fumo
  module Files
    # NumPy's file of one array.
    module Npy
      TYPES = {
        "b1" => :Bit, "i1" => :Int8, "i2" => :Int16, "i4" => :Int32, "i8" => :Int64,
        "u1" => :UInt8, "u2" => :UInt16, "u4" => :UInt32, "u8" => :UInt64,
        "f2" => :HFloat, "f4" => :SFloat, "f8" => :DFloat, "c8" => :SComplex, "c16" => :DComplex
      }.freeze

      class << self
        def load(space, source, mmap:)
          return read(space, Input.new(source, mmap: mmap)) unless Files.path?(source)

          File.open(source, "rb") do |file|
            input = Input.new(file, mmap: mmap)
            Files.naming(source) { read(space, input).tap { check_end(input) } }
          end
        end

        def save(target, array)
          header = header_for(array)
          return write(target, header, array) unless Files.path?(target)

          AtomicWrite.open(target) { |file| write(file, header, array) }
        end

        def read(space, input)
          header = NpyHeader.read(input)
          shape = header.fortran_order? ? header.shape.reverse : header.shape
          array = input.read_array(space, type_name(header.descr), shape)
          array = from_big_endian(array) if header.descr.start_with?(">")
          header.fortran_order? && array.ndim > 1 ? array.transpose.dup : array
        end

        def header_for(array)
          code = Elements.code_for(array, TYPES, ".npy")
          NpyHeader.new("#{Elements.item_bytes(array.class) == 1 ? "|" : "<"}#{code}", array.shape)
        end

        def write(io, header, array)
          io << header.to_s
          Elements.write(io, array)
        end

        private

        def from_big_endian(array)
          swapped = Native.set_byte_swapped(array, true).to_host
          return swapped unless swapped.respond_to?(:set_imag)

          # Numo reverses a whole element, which also exchanges its parts.
          swapped.dup.tap do |result|
            result.set_real(swapped.imag)
            result.set_imag(swapped.real)
          end
        end

        def type_name(descr)
          code = descr.sub(/\A[<>|=]/, "")
          raise FormatError, "this array holds pickled Python objects, which are never loaded" if code.start_with?("O")

          TYPES.fetch(code) do
            raise FormatError, "no array class holds NumPy's #{descr.inspect}; convert it with astype before saving"
          end
        end

        # Several arrays may be saved one after another. Anything else after the first means a wrong header.
        def check_end(input)
          left = input.left.to_i
          return if left == 0 || input.read([left, NpyHeader::SIGNATURE.size].min, "the rest") == NpyHeader::SIGNATURE

          raise FormatError, "#{left} bytes follow the data that the header describes"
        end
      end
    end
  end
end
