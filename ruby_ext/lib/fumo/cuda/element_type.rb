# frozen_string_literal: true

module Fumo
  module CUDA
    # A type that a user's kernel may name: its dtype, its name in CUDA, and the directive that packs a value of it.
    class ElementType
      attr_reader :name, :dtype, :c_name, :header

      def initialize(name, dtype, c_name, packing, header = nil)
        @name = name
        @dtype = dtype
        @c_name = c_name
        @packing = packing
        @header = header
        freeze
      end

      ALL = [
        new("float64", :DFloat, "double", "d"), new("float32", :SFloat, "float", "f"),
        new("float16", :HFloat, "__half", nil, "cuda_fp16.h"),
        new("bfloat16", :BFloat, "__nv_bfloat16", nil, "cuda_bf16.h"),
        new("int64", :Int64, "long long", "q"), new("uint64", :UInt64, "unsigned long long", "Q"),
        new("int32", :Int32, "int", "l"), new("uint32", :UInt32, "unsigned int", "L"),
        new("int16", :Int16, "short", "s"), new("uint16", :UInt16, "unsigned short", "S"),
        new("int8", :Int8, "signed char", "c"), new("uint8", :UInt8, "unsigned char", "C"),
        new("bool", :Bit, "bool", "C")
      ].freeze
      BY_NAME = ALL.to_h { |type| [type.name, type] }.freeze

      def self.of_array(array)
        space = array.send(:namespace)
        ALL.find { |type| array.is_a?(type.class_in(space)) } ||
          raise(TypeError, "a #{array.class} cannot be handed to a kernel")
      end

      def self.of_number(number) = BY_NAME[number.is_a?(Float) ? "float64" : "int64"]

      def class_in(space) = space.const_get(dtype, false)

      # The bytes of `number`, which is the argument called `label`.
      def pack(number, label, space)
        return class_in(space)[number].to_binary unless @packing
        return [number].pack(@packing) if name.start_with?("float")
        raise TypeError, "#{label} is #{name}, so it takes an Integer, not #{number}" unless number.is_a?(Integer)

        bytes = [number].pack(@packing)
        return bytes if dtype == :Bit ? number.between?(0, 1) : bytes.unpack1(@packing) == number

        raise RangeError, "#{label} is #{name}, which cannot hold #{number}"
      end
    end
  end
end
