# frozen_string_literal: true

require "fumo/cumo"
