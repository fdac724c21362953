# frozen_string_literal: true

module Fumo
  module Mixins
    # Arrays as text.
    module Text
      def inspect
        heading = "#{self.class}#{"(view)" if view?}#shape=[#{shape.join(",")}]"
        return "#{heading}(empty)" if !allocated? || (empty? && !view?)
        return "#{heading}[]" if empty?

        printout = Late.reach { Printout }.new(shape, rows: self.class.inspect_rows, columns: self.class.inspect_cols)
        shown = ndim == 0 ? self : self[*printout.window]
        "#{heading}\n#{printout.render(shown.inspected_elements)}"
      end

      # An RObject of each element as a String, by `pattern % element` if a pattern is given.
      def format(pattern = nil) = namespace::RObject.send(:from_elements, formatted_elements(pattern), shape)

      def format_to_a(pattern = nil) = nested(formatted_elements(pattern))

      def debug_info
        $stdout.puts "#{self.class}:", Kernel.format("  id     = 0x%x", object_id), "  type   = #{view? ? 2 : 1}",
                     "  flag   = [#{byte_swapped? ? 1 : 0},#{inplace? ? 2 : 0}]", "  size   = #{size}",
                     "  ndim   = #{ndim}", "  shape  = [#{shape.map { |extent| " #{extent}" }.join} ]"
      end

      protected

      def inspected_elements = element_texts

      private

      def element_texts = Native.texts(self)

      def formatted_elements(pattern) = pattern.nil? ? element_texts : elements.map { |element| pattern % element }

      # Row-major items as nested Arrays of this shape. With no items there is one empty list for each axis.
      def nested(items)
        return shape.drop(1).inject([]) { |inner, _| [inner] } if empty?

        shape.drop(1).reverse.inject(items) do |list, extent|
          Array.new(list.size / extent) { |row| list[row * extent, extent] }
        end
      end
    end
  end
end
