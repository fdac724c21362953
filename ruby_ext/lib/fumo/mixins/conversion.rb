# frozen_string_literal: true

module Fumo
  module Mixins
    # Arrays from other objects, and other objects from arrays.
    module Conversion
      def new_narray = self.class.new(*shape)
      def new_zeros = self.class.zeros(*shape)
      def new_ones = self.class.ones(*shape)
      def new_fill(value) = new_narray.fill(value)

      def deg2rad = self * (::Math::PI / 180)
      def rad2deg = self * (180 / ::Math::PI)

      def to_i = only_element(Integer).to_i
      def to_f = only_element(Float).to_f
      def to_c = Complex(only_element(Complex))

      private

      def only_element(wanted)
        raise TypeError, "can't convert #{self.class} into #{wanted}" unless size == 1

        first_element
      end

      # Class methods of NArray.
      module ClassMethods
        # An array of the type that suits the values. Each dtype has its own `cast`.
        def cast(values)
          return values if values.is_a?(namespace::NArray)
          return NumoExchange.transfer(values, namespace) if NumoExchange.numo?(values)

          unless values.is_a?(Numeric)
            raise TypeError, "invalid type for NArray" unless values.respond_to?(:to_a)

            values = values.to_a
          end
          array_type(values).cast(values)
        end

        # Like `cast`, but with at least one dimension, and an array keeps its type.
        def asarray(values)
          return self[values] if values.is_a?(Numeric) || values.is_a?(Range)
          return cast(values) unless values.is_a?(namespace::NArray)

          values.ndim == 0 ? values[:new] : values
        end

        # Reads numbers from text. Numo and Cumo keep their own grammar, in which 010 is 8 and short rows are padded.
        def parse(text, **options)
          return Late.reach { Parsing }.parse(self, text, **options) if namespace == Fumo

          cast(Late.reach { TextParser }.new(**options).parse(text))
        end
      end
    end
  end
end
