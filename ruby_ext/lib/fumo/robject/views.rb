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
      CHANGES = %i[inplace! out_of_place! not_inplace!].freeze
      private_constant :FACTS, :VIEWS, :CHANGES

      { FACTS => :itself_of, VIEWS => :view_of, CHANGES => :self_after }.each do |names, wrap|
        names.each do |name|
          module_eval <<~RUBY, __FILE__, __LINE__ + 1
            def #{name}(...) = #{wrap}(positions.#{name}(...)) # def view(...) = view_of(positions.view(...))
          RUBY
        end
      end

      def [](*subscripts) = view_of(positions[*subscripts])
      def extract = ndim == 0 ? view_of(positions.extract) : self
      def aref_cpu(*subscripts) = view_of(positions.aref_cpu(*subscripts))
      def extract_cpu = ndim == 0 ? elements.first : self

      def []=(*subscripts, value)
        check_writable
        found = positions.aref_cpu(*subscripts)
        found.is_a?(Integer) ? writable_cells[found] = single(value) : view_of(found).store(value)
      end

      def reshape(*extents) = dup.reshape!(*extents)

      def reshape!(*extents)
        check_writable
        self_after(positions.reshape!(*extents))
      end

      private

      def itself_of(fact) = fact
      def self_after(_change) = self

      # A view of the cells at `found`, or the object there if it is one number.
      def view_of(found)
        return readable_cells[found] if found.is_a?(Numeric)

        self.class.allocate.adopt(current_cells, found, @base || self)
      end

      def single(value)
        return Scalar.plain(value) unless value.is_a?(Mixins::ArrayMethods)
        raise self.class::ShapeError, "narray size should be 1" unless value.size == 1

        value.send(:elements).first
      end
    end
  end
end
