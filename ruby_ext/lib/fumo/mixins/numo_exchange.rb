# frozen_string_literal: true

module Fumo
  module Mixins
    # What Cumo and Fumo add for trading arrays with Numo.
    module NumoExchange
      def self.install(space)
        space::NArray.include(self)
        space::NArray.extend(ClassMethods)
      end

      # The class of `space` with the same element type as `array`.
      def self.counterpart(array, space)
        names = array.class.ancestors.grep(Class).filter_map { |type| type.name&.[](/\A[NCF]umo::(\w+)\z/, 1) }
        space.const_get(names.first, false)
      end

      # Copies through the public API alone, since either side may be the real Numo.
      def self.transfer(array, space)
        type = counterpart(array, space)
        return type.new(*array.shape) if array.empty?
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
          unless defined?(::Numo::NArray) && array.is_a?(::Numo::NArray)
            raise TypeError, "from_numo needs a Numo::NArray, not #{array.class}"
          end

          cast(NumoExchange.transfer(array, namespace))
        end
      end
    end
  end
end
