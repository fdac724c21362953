# frozen_string_literal: true

module Fumo
  module CUDA
    # The pool that arrays' memory comes from: the current GPU's, or the host's when Fumo runs on the CPU.
    module MemoryPool
      class << self
        # These two tell whether it was enabled before.
        def enable = Native::Devices.exchange_pooling(true)
        def disable = Native::Devices.exchange_pooling(false)
        def enabled? = Native::Devices.pooling?

        # Streams share the pool, so naming one changes nothing.
        def free_all_blocks(_stream = nil) = Native::Devices.empty_pools

        def used_bytes = Native::Devices.pool_usage[0]
        def free_bytes = Native::Devices.pool_usage[1]
        def total_bytes = Native::Devices.pool_usage.first(2).sum
        def n_free_blocks = Native::Devices.pool_usage[2]
      end
    end
  end
end
