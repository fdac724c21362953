# frozen_string_literal: true

module Fumo
  module ObjectArray
    # Shape, flags, subscripts and views, all of which the positions work out.
    module Views
      FACTS = %i[
        shape size length total ndim rank empty? byte_size contiguous? fortran_contiguous? row_major? column_major?
        inplace? byte_swapped? host_order? little_endian? network_order? vacs_order?
      ].freeze
      VIEWS = %i[view flatten transpose swapaxes expand_dims reverse diagonal at slice inplace].freeze
      private_constant :FACTS, :VIEWS

      FACTS.each do |name|
        module_eval <<~RUBY, __FILE__, __LINE__ + 1
          def #{name} = positions.#{name} # def shape = positions.shape
        RUBY
      end

      VIEWS.each do |name|
        module_eval <<~RUBY, __FILE__, __LINE__ + 1
          def #{name}(...) = view_of(positions.#{name}(...)) # def view(...) = view_of(positions.view(...))
        RUBY
      end

      def inplace! = tap { positions.inplace! }
      def out_of_place! = tap { positions.out_of_place! }
      alias not_inplace! out_of_place!

      def [](*subscripts) = view_of(positions[*subscripts])
      def extract = ndim == 0 ? view_of(positions.extract) : self
      def aref_cpu(*subscripts) = view_of(positions.aref_cpu(*subscripts))
      def extract_cpu = ndim == 0 ? elements.first : self

      def []=(*subscripts, value)
        check_writable
        found = subscripts.empty? ? positions.view : positions[*subscripts]
        if found.is_a?(Numeric) || found.ndim == 0
          writable_cells[number_from(found)] = single(value)
        else
          view_of(found).store(value)
        end
      end

      def reshape(*extents) = dup.reshape!(*extents)

      def reshape!(*extents)
        check_writable
        positions.reshape!(*extents)
        self
      end

      private

      # A view of the cells at `found`, or the object there if it is one number.
      def view_of(found)
        return readable_cells[found] if found.is_a?(Numeric)

        result = self.class.allocate.adopt(current_cells, found, @base || self)
        # Some subscripts give a copy, as an index array of several dimensions does.
        Native.view?(found) ? result : result.dup
      end

      def single(value)
        return Scalar.plain(value) unless value.is_a?(Mixins::ArrayMethods) || value.is_a?(Array)

        value = self.class.cast(value)
        raise self.class::ShapeError, "narray size should be 1" unless value.size == 1

        value.elements.first
      end
    end
  end
end
