# frozen_string_literal: true

module Fumo
  VERSION = "0.1.0"
end
