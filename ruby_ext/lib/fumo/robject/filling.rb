# frozen_string_literal: true

module Fumo
  module ObjectArray
    # Methods that overwrite every element.
    module Filling
      def fill(value) = write(Array.new(size, Scalar.plain(value)))

      def store(values)
        check_writable
        case values
        when Array then write(Late.reach { Layout }.new(namespace).fit(values, shape))
        when Mixins::ArrayMethods then write(self.class.cast(values).stretched_to(shape))
        else fill(values)
        end
      end

      def seq(start = nil, step = nil)
        start ||= 0
        step ||= 1
        write(Array.new(size) { |at| start + step * at })
      end
      alias indgen seq

      def logseq(start, step, base = nil)
        base ||= 10.0
        write(Array.new(size) { |at| base**(start + step * at) })
      end

      def eye(value = 1, offset = 0)
        marks = Native.elements(namespace::Int8.new(shape).eye(1, offset))
        write(marks.map! { |mark| mark == 1 ? value : 0 })
      end

      def rand(low = nil, high = nil)
        low, span = high ? [low, high - low] : [0, low || 1]
        write(Native.elements(namespace::DFloat.new(shape).rand).map! { |fraction| fraction * span + low })
      end
    end
  end
end
