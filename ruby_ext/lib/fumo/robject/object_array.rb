# frozen_string_literal: true

require_relative "elementwise"
require_relative "filling"
require_relative "reductions"
require_relative "views"

module Fumo
  # RObject: an array of Ruby objects, computed at once on the host.
  #
  # The objects lie in `@cells`, a Ruby Array that views share, and that is empty until something is stored.
  # `@positions` is an Int64 array that says which cell each element is. It also carries the shape and the flags, so
  # subscripts and views of an RObject are those of its positions. A view knows the array that it came from as `@base`.
  module ObjectArray
    autoload :Groups, File.expand_path("groups", __dir__)
    autoload :Layout, File.expand_path("layout", __dir__)

    include Elementwise
    include Filling
    include Reductions
    include Views

    def self.included(robject)
      robject.extend(ClassMethods)
      robject.singleton_class.undef_method(:from_binary, :from_string)
      robject.undef_method(:to_binary, :to_string, :store_binary, :swap_byte, :hton, :to_network, :to_vacs, :to_host,
                           :to_swapped)
    end

    def initialize(*extents)
      check_writable
      raise "cannot give a view a new shape" if @base

      adopt([], namespace::Int64.new(*extents).seq, nil)
    end

    def initialize_copy(source)
      adopt(source.allocated? ? source.elements.dup : [], namespace::Int64.new(source.shape).seq, nil)
    end

    def copy = dup

    def allocate
      cells.fill(nil, 0, (@base || self).size) if cells.empty?
      self
    end

    def free
      check_writable
      cells.clear unless @base
      self
    end

    def to_a = nested(elements.dup)

    def each
      visited do |element|
        yield element
        nil # So that the block's results are not kept alive.
      end
      self
    end

    def each_with_index
      each_index { |address, index| yield [readable_cells[address], *index] }
      self
    end

    def map(&block)
      inplace? ? mapped { |address, _| yield readable_cells[address] } : from_elements(visited(&block), shape)
    end

    def map_with_index = mapped { |address, index| yield [readable_cells[address], *index] }

    def ==(other)
      other = operand(other)
      shape == other.shape && called(:==, other).first.all?
    end

    def coerce_cast(_type) = nil

    protected

    # Before `initialize`, an array has no elements.
    def cells = @cells || []
    def positions = @positions || namespace::Int64.new(0)

    def allocated? = empty? || !cells.empty?
    def inspected_elements = elements.map(&:inspect)

    def adopt(cells, positions, base)
      @cells = cells
      @positions = positions
      @base = base
      self
    end

    # The elements in row-major order. Not to be changed: they may be the cells themselves.
    def elements
      return [] if empty?

      @base ? Native.gather(readable_cells, positions) : readable_cells
    end

    # Takes one item for each element, in row-major order.
    def write(items)
      target = writable_cells
      items = items.dup if items.equal?(target)
      @base ? Native.scatter(target, positions, items) : target.replace(items)
      self
    end

    private

    def first_element = elements.first
    def view? = !@base.nil?
    def addresses = @base ? Native.elements(positions) : 0...size
    def element_texts = elements.map { |element| element.to_s.dup }
    def from_elements(items, extents) = self.class.send(:from_elements, items, extents)

    def zero_unless(mask)
      kept = Native.elements(Native.broadcast(mask, shape))
      from_elements(elements.each_with_index.map { |element, at| kept[at] == 1 ? element : 0 }, shape)
    end

    def readable_cells
      raise "cannot read unallocated NArray" unless allocated?

      current_cells
    end

    def writable_cells
      check_writable
      allocate
      current_cells
    end

    def current_cells
      raise "the base of this view has been given a new shape" if @base && !@base.cells.equal?(cells)

      cells
    end

    def check_writable
      raise "cannot write to frozen NArray." if frozen? || @base&.frozen?
    end

    # What the block makes of each element, which is read only when its turn comes.
    def visited(&block)
      raise LocalJumpError, "no block given (yield)" unless block_given?

      Native.gather(*selection(shape), &block)
    end

    def each_index
      extents = shape
      index = Array.new([ndim, 1].max, 0)
      addresses.each do |address|
        yield address, index
        axis = ndim - 1
        index[(axis -= 1) + 1] = 0 while axis > 0 && index[axis] == extents[axis] - 1
        index[axis] += 1
      end
    end

    # In place, each result is stored before the next element is read.
    def mapped
      if inplace?
        check_writable
        each_index { |address, index| writable_cells[address] = yield(address, index) }
        return self
      end
      items = []
      each_index { |address, index| items << yield(address, index) }
      from_elements(items, shape)
    end

    def marshal_data = elements.dup

    def check_marshal_data(data, count)
      raise ArgumentError, "RObject content should be array" unless data.is_a?(Array)
      raise ArgumentError, "RObject content size mismatch" unless data.size == count
    end

    def restore_marshal_data(data, _swapped) = write(data)

    # Class methods of RObject.
    module ClassMethods
      def [](*values) = cast(values)

      def cast(values)
        case values
        when self then values
        when Mixins::ArrayMethods then from_elements(values.empty? ? [] : values.send(:elements).dup, values.shape)
        when Array then from_elements(*Late.reach { Layout }.new(namespace).read(values))
        else values.respond_to?(:to_a) && !values.is_a?(Numeric) ? cast(values.to_a) : new.fill(values)
        end
      end

      def maximum(left, right, **) = cast(left).send(:paired, right) { |x, y| x >= y ? x : y }
      def minimum(left, right, **) = cast(left).send(:paired, right) { |x, y| x <= y ? x : y }

      private

      # Takes `items` over as the cells.
      def from_elements(items, extents) = allocate.send(:adopt, items, namespace::Int64.new(extents).seq, nil)
    end
  end
end
