# frozen_string_literal: true

require "fumo/numo"
