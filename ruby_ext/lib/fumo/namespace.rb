# frozen_string_literal: true

require "fumo/fumo_ext"

require_relative "version"
require_relative "late"
require_relative "scalar"
require_relative "tools"
require_relative "blas"
require_relative "cuda"
require_relative "mixins/array_methods"
require_relative "robject/object_array"
require_relative "ractors" if RUBY_VERSION < "3.4"

# Fumo runs Numo and Cumo programs as fused kernels.
module Fumo
  # Builds the class tree of Numo, Cumo or Fumo: the extension's classes, with the methods written in Ruby mixed in.
  module Namespace
    class << self
      def define(name, version:)
        space = Native.define(name)
        complete_narray(space, version)
        %i[CUDA Cuda].each { |label| space.const_set(label, CUDA) unless space.const_defined?(label, false) }
        space.const_set(:Blas, Blas) unless space.const_defined?(:Blas, false)
        space::RObject.include(ObjectArray)
        name == :Numo ? space::RObject.undef_method(:aref_cpu, :extract_cpu) : Mixins::NumoExchange.install(space)
        space
      end

      # Defines a namespace in place of another library, whose `features` then count as loaded.
      def replace(name, version:, features:)
        if Object.const_defined?(name) && Object.const_get(name).const_defined?(:NArray, false)
          raise LoadError, "fumo/#{name.downcase} cannot replace #{name}, which is already loaded; require it " \
                           "before anything that loads #{name}, or require \"fumo\" to use Fumo::NArray beside it"
        end

        define(name, version: version)
        $LOADED_FEATURES.concat(features)
      end

      private

      def complete_narray(space, version)
        narray = space::NArray
        narray.const_set(:VERSION, version)
        narray.const_set(:ALTERNATIVE, true)
        narray.include(Mixins::ArrayMethods)
        # Written as source, since a method made from a block cannot be called in another Ractor.
        [narray, narray.singleton_class].each do |owner|
          owner.class_eval("private def namespace = ::#{space}", __FILE__, __LINE__) # private def namespace = ::Numo
        end
      end
    end
  end

  private_constant :Mixins, :ObjectArray
end
