# frozen_string_literal: true

# Fumo runs Numo and Cumo programs as fused kernels.
module Fumo
  # Before Ruby 3.4 only the main Ractor can autoload, so the array methods are loaded before another one starts.
  module Ractors
    def new(...)
      if Ractor.current == Ractor.main
        Dir.glob("{parsing.rb,{mixins,robject,files}/*.rb}", base: __dir__).each do |file|
          require "#{__dir__}/#{file}"
        rescue LoadError
          next # A format whose library is missing says so when it is used.
        end
      end
      super
    end

    Ractor.singleton_class.prepend(self)
  end

  private_constant :Ractors
end
