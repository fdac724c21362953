# frozen_string_literal: true

module Fumo
  # What `require "cumo/linalg"` defines. Every namespace has it.
  module Blas
    def self.gemm(matrix, ...) = matrix.gemm(...)
  end
end
