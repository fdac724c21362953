# frozen_string_literal: true

module Fumo
  module Mixins
    # What Cumo and Fumo add for trading arrays with Numo.
    module NumoExchange
      def self.install(space)
        space::NArray.include(self)
        space::NArray.extend(ClassMethods)
      end

      # "DFloat" for a DFloat of any of the libraries, or of a subclass.
      def self.type_name(array)
        array.class.ancestors.grep(Class).filter_map { |type| type.name&.[](/\A[NCF]umo::(\w+)\z/, 1) }.first
      end

      # `value` as one of Fumo's arrays. One of the real Numo keeps its type.
      def self.own(value, space)
        return value if value.is_a?(ArrayMethods)

        numo?(value) ? transfer(value, space) : space::NArray.cast(value)
      end

      def self.numo?(value) = defined?(::Numo::NArray) && value.is_a?(::Numo::NArray)

      # Copies through the public API alone, since either side may be the real Numo.
      def self.transfer(array, space)
        name = type_name(array)
        # The real Numo has no half precision, and an SFloat holds every such value.
        if %w[HFloat BFloat].include?(name) && !space.const_defined?(name, false)
          return transfer(array.send(:namespace)::SFloat.cast(array), space)
        end

        type = space.const_get(name, false)
        return type.new(*array.shape) if array.empty?

        # Numo's to_binary gives the wrong bits of a view that starts inside a byte.
        array = array.dup if name == "Bit"
        return type.from_binary(array.to_binary, array.shape) unless type == space::RObject

        items = []
        array.each { |item| items << item }
        type.allocate.tap { |copy| copy.marshal_load([1, array.shape, 0, items]) }
      end

      def self.load_numo
        require "numo/narray"
      rescue LoadError
        require "fumo/numo"
      end

      # A copy as an array of the Numo that is loaded: else of the installed one, else of Fumo's.
      def to_numo
        NumoExchange.load_numo unless defined?(::Numo::NArray)
        NumoExchange.transfer(self, ::Numo)
      end

      # Class methods of NArray.
      module ClassMethods
        # A copy of a Numo array. Called on a dtype, it also casts.
        def from_numo(array)
          raise TypeError, "from_numo needs a Numo::NArray, not #{array.class}" unless NumoExchange.numo?(array)

          cast(NumoExchange.transfer(array, namespace))
        end

        def to_numo(array)
          return array.to_numo if array.is_a?(namespace::NArray)

          raise TypeError, "to_numo needs a #{namespace}::NArray, not #{array.class}"
        end
      end
    end
  end
end
