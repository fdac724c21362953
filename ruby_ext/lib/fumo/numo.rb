# frozen_string_literal: true

require_relative "namespace"

Fumo::Namespace.replace(:Numo, version: "0.11.2", features: %w[
                          numo/narray.rb numo/narray/alt.rb numo/narray/extra.rb numo/narray/narray.so
                        ])

# An extension's extconf.rb looks for numo/numo/narray.h along the load path.
$LOAD_PATH.unshift(File.expand_path("../../include", __dir__))
