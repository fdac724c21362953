# frozen_string_literal: true

require_relative "conversion"
require_relative "editing"
require_relative "exchange"
require_relative "joining"
require_relative "marshalling"
require_relative "matrices"
require_relative "numo_exchange"
require_relative "rearranging"
require_relative "settings"
require_relative "statistics"
require_relative "text"
require_relative "transfers"

# Fumo runs Numo and Cumo programs as fused kernels.
module Fumo
  autoload :Parsing, File.expand_path("../parsing", __dir__)
  private_constant :Parsing

  # The array methods that are written in Ruby, once for every namespace. They reach their own namespace's classes
  # through `namespace`. Each makes a fixed number of calls to lazy primitives, so it fuses with what surrounds it.
  module Mixins
    autoload :Covariance, File.expand_path("covariance", __dir__)
    autoload :Printout, File.expand_path("printout", __dir__)
    autoload :TextParser, File.expand_path("text_parser", __dir__)

    # Everything that NArray includes, and so the mark of an array of any namespace.
    module ArrayMethods
      include Conversion
      include Editing
      include Exchange
      include Joining
      include Marshalling
      include Matrices
      include Rearranging
      include Statistics
      include Text
      include Transfers

      def self.included(narray)
        narray.extend(Conversion::ClassMethods, Joining::ClassMethods, Matrices::ClassMethods, Settings)
        narray.extend(Exchange::ClassMethods)
      end

      private

      # RObject has its own versions of these five.

      def elements = Native.elements(self)
      def first_element = Native.first_element(self)
      def view? = Native.view?(self)
      def allocated? = Native.allocated?(self)
      def zero_unless(mask) = Native.select(mask, self, 0)

      # The Ruby number that a result without dimensions stands for, in any mode. Other values stay as they are.
      def number_from(value)
        value.is_a?(ArrayMethods) && value.ndim == 0 ? value.send(:first_element) : Scalar.plain(value)
      end

      def check_axis(axis)
        raise ArgumentError, "axis=#{axis} must be Integer" unless axis.is_a?(Integer)
        raise ArgumentError, "axis=#{axis} is invalid" if axis < -ndim || axis >= ndim

        axis % ndim
      end

      # Subscripts that apply `subscript` to one axis and keep the others whole.
      def along(axis, subscript)
        subscripts = Array.new(ndim, true)
        subscripts[axis] = subscript
        subscripts
      end

      # The elements in one dimension, for reading. A scattered array is copied, which costs less than indexing it.
      def as_vector = empty? || (ndim > 0 && contiguous?) ? flatten : reshape(size)
      protected :as_vector

      def shape_with(axis, extent)
        extents = shape
        extents[axis] = extent
        extents
      end
    end
  end
end
