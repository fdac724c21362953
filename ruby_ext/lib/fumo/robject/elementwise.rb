# frozen_string_literal: true

module Fumo
  module ObjectArray
    # Operators and tests, which call the elements' own methods.
    module Elementwise
      %i[+ - * / % ** & | ^ << >>].each do |name|
        module_eval <<~RUBY, __FILE__, __LINE__ + 1
          def #{name}(other) = combined(:#{name}, other) # def +(other) = combined(:+, other)
        RUBY
      end

      def eq(other) = compared(:==, other)
      def ne(other) = compared(:!=, other)
      def gt(other) = compared(:>, other)
      def ge(other) = compared(:>=, other)
      def lt(other) = compared(:<, other)
      def le(other) = compared(:<=, other)

      alias pow **
      alias > gt
      alias >= ge
      alias < lt
      alias <= le

      def -@ = transformed(&:-@)
      def ~ = transformed(&:~)
      def abs = transformed(&:abs)
      def floor = transformed(&:floor)
      def ceil = transformed(&:ceil)
      def round = transformed(&:round)
      def trunc = transformed(&:truncate)
      def square = combined(:*, self)
      def sign = combined(:<=>, 0)
      def reciprocal = transformed { |x| x.respond_to?(:reciprocal) ? x.reciprocal : 1 / x }

      # As in Numo, the elements count as real.
      def conj = view
      alias conjugate conj
      alias im conj

      def divmod(other)
        pairs, extents = called(:divmod, operand(other))
        unless pairs.all? { |pair| pair.is_a?(Array) && pair.size == 2 }
          raise TypeError, "divmod must return a quotient and a remainder"
        end

        [from_elements(pairs.map(&:first), extents), from_elements(pairs.map(&:last), extents)]
      end

      def nearly_eq(other)
        other = operand(other)
        namespace::DFloat.cast(self).nearly_eq(namespace::DFloat.cast(other))
      end
      alias close_to nearly_eq

      def isnan = tested { |x| x.respond_to?(:nan?) && x.nan? }
      def isfinite = tested { |x| x.respond_to?(:finite?) && x.finite? }
      def isinf = tested { |x| infinite?(x) }
      def isposinf = tested { |x| infinite?(x) && x > 0 }
      def isneginf = tested { |x| infinite?(x) && x < 0 }

      def clip(low, high)
        raise ArgumentError, "min and max are not given" unless low || high
        raise self.class::OperationError, "min is greater than max" if low && high && operand(low).gt(high).any?

        result = self
        result = result.paired(low) { |x, limit| x < limit ? limit : x } if low
        result = result.paired(high) { |x, limit| x > limit ? limit : x } if high
        delivered(result.elements, result.shape)
      end

      # The polynomial with these coefficients, lowest power first.
      def poly(*coefficients)
        x = view
        highest = x.paired(coefficients.pop || self) { |_, coefficient| coefficient }
        result = coefficients.reverse.inject(highest) { |value, coefficient| x * value + coefficient }
        delivered(result.elements, result.shape).extract
      end

      protected

      # A new array of the block's results for the broadcast pairs of elements.
      def paired(other)
        other = operand(other)
        extents = shape_beside(other)
        rights = other.stretched_to(extents)
        at = -1
        from_elements(stretched_to(extents).map { |left| yield left, rights[at += 1] }, extents)
      end

      def stretched_to(extents)
        extents == shape ? elements : Native.gather(*selection(extents))
      end

      # The cells, and the positions that broadcast the elements to `extents`: nil if those are the cells in order.
      def selection(extents)
        return [readable_cells, (positions if view?)] if extents == shape

        [readable_cells, namespace::Int64.new(extents).store(positions)]
      end

      private

      # Unlike `cast`, this takes nil as a value, so that an array can be compared with it.
      def operand(other) = other.nil? ? self.class.new.fill(nil) : namespace::RObject.cast(other)

      def infinite?(element) = element.respond_to?(:infinite?) && element.infinite?

      def shape_beside(other) = other.ndim == 0 || other.shape == shape ? shape : positions.eq(other.positions).shape

      # The results of a method for the broadcast pairs of elements, and their shape.
      def called(name, other)
        extents = shape_beside(other)
        rights = other.size == 1 ? [other.elements, nil] : other.selection(extents)
        [Native.call_each(name, *selection(extents), *rights), extents]
      end

      def transformed(&block) = delivered(elements.map(&block), shape)

      def combined(name, other)
        other = operand(other)
        delivered(*called(name, other), other)
      end

      def compared(name, other) = bits(*called(name, operand(other)))
      def tested(&block) = bits(elements.map(&block), shape)

      def bits(answers, extents)
        return namespace::Bit.zeros(extents) if answers.empty?

        namespace::Bit.cast(namespace::UInt8.from_binary(Native.truth_bytes(answers), extents))
      end

      # Results go to the first operand that is in place and has their shape, or else to a new array.
      def delivered(items, extents, other = self)
        return write(items) if inplace? && shape == extents
        return other.write(items) if other.inplace? && other.shape == extents

        from_elements(items, extents)
      end
    end
  end
end
