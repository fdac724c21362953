# frozen_string_literal: true

require_relative "namespace"

Fumo::Namespace.replace(:Numo, version: "0.11.2", features: %w[
                          numo/narray.rb numo/narray/alt.rb numo/narray/extra.rb numo/narray/narray.so
                        ])
