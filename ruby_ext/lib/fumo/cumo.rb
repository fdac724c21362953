# frozen_string_literal: true

require_relative "namespace"

Fumo::Namespace.replace(:Cumo, version: "0.9.0",
                               features: %w[cumo.rb cumo/cuda.rb cumo/linalg.rb cumo/narray.rb cumo/narray/extra.rb])

# Cumo's names, provided by Fumo.
module Cumo
  VERSION = NArray::VERSION

  enable_compatible_mode unless ENV.fetch("CUMO_COMPATIBLE_MODE", "").match?(/\A(off|no|false|0|)\z/i)
end
