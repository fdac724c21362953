# frozen_string_literal: true

module Fumo
  module ObjectArray
    # Operators and tests, which call the elements' own methods.
    module Elementwise
      COMPARISONS = { eq: :==, ne: :!=, gt: :>, ge: :>=, lt: :<, le: :<= }.freeze
      UNARY = { "-@": :-@, "~": :~, abs: :abs, floor: :floor, ceil: :ceil, round: :round, trunc: :truncate }.freeze
      private_constant :COMPARISONS, :UNARY

      # Written as source, so that Ruby's own fast paths for numbers apply inside the loops.
      %i[+ - * / % ** & | ^ << >>].each do |name|
        module_eval <<~RUBY, __FILE__, __LINE__ + 1
          def #{name}(other) = combined(other) { |x, y| x #{name} y } # def +(other) = combined(other) { |x, y| x + y }
        RUBY
      end

      COMPARISONS.each do |name, operator|
        module_eval <<~RUBY, __FILE__, __LINE__ + 1
          def #{name}(other) = compared(other) { |x, y| x #{operator} y } # def gt(other) = compared(other) { |x, y| x > y }
        RUBY
      end

      UNARY.each do |name, call|
        module_eval <<~RUBY, __FILE__, __LINE__ + 1
          def #{name} = transformed { |x| x.#{call} } # def trunc = transformed { |x| x.truncate }
        RUBY
      end

      alias pow **
      alias > gt
      alias >= ge
      alias < lt
      alias <= le

      def square = transformed { |x| x * x }
      def sign = transformed { |x| x <=> 0 }
      def reciprocal = transformed { |x| x.respond_to?(:reciprocal) ? x.reciprocal : 1 / x }

      # As in Numo, the elements count as real.
      def conj = view
      alias conjugate conj
      alias im conj

      def divmod(other)
        pairs, extents = pairwise(operand(other)) do |x, y|
          pair = x.divmod(y)
          next pair if pair.is_a?(Array) && pair.size == 2

          raise TypeError, "#{x.class}#divmod must return a quotient and a remainder"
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
      def paired(other, &block) = from_elements(*pairwise(operand(other), &block))

      def stretched_to(extents)
        return elements if extents == shape

        source = readable_cells
        spread = namespace::Int64.new(extents).store(positions)
        spread.empty? ? [] : Native.elements(spread).map! { |address| source[address] }
      end

      private

      # Unlike `cast`, this takes nil as a value, so that an array can be compared with it.
      def operand(other) = other.nil? ? self.class.new.fill(nil) : namespace::RObject.cast(other)

      def infinite?(element) = element.respond_to?(:infinite?) && element.infinite?

      def pairwise(other)
        if other.ndim == 0
          right = other.elements.first
          return [elements.map { |left| yield left, right }, shape]
        end
        extents = other.shape == shape ? shape : positions.eq(other.positions).shape
        rights = other.stretched_to(extents)
        at = -1
        [stretched_to(extents).map { |left| yield left, rights[at += 1] }, extents]
      end

      def transformed(&block) = delivered(elements.map(&block), shape)

      def combined(other, &block)
        other = operand(other)
        delivered(*pairwise(other, &block), other)
      end

      def compared(other, &block) = bits(*pairwise(operand(other), &block))
      def tested(&block) = bits(elements.map(&block), shape)

      def bits(answers, extents)
        return namespace::Bit.zeros(extents) if answers.empty?

        namespace::Bit.cast(namespace::UInt8.from_binary(answers.map! { |answer| answer ? 1 : 0 }.pack("C*"), extents))
      end

      # Results go to the first operand that is in place and has their shape, or else to a new array.
      def delivered(items, extents, other = self)
        target = [self, other].find { |array| array.inplace? && array.shape == extents }
        target ? target.write(items) : from_elements(items, extents)
      end
    end
  end
end
