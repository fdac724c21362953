# frozen_string_literal: true

require_relative "fumo/narray"
