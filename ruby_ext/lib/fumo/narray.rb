# frozen_string_literal: true

require_relative "namespace"

Fumo::Namespace.define(:Fumo, version: Fumo::VERSION)
