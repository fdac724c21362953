# frozen_string_literal: true

require "fiddle"
require_relative "cuda_helper"

# Launches wait in a queue, so one may fail after its flush has gone on.
class LaunchFailureTest < Minitest::Test
  include CudaTestHelper

  INVALID_VALUE = 1

  def setup = stand_in? || skip("needs the stand-in for the driver")

  # A fault of the stand-in's, which zeros turn off.
  def with_fault(name, type, *values)
    Fumo.synchronize
    fault = Fiddle::Function.new(Fiddle.dlopen("libcuda.so.1")[name], [type] * values.size, Fiddle::TYPE_VOID)
    fault.call(*values)
    yield
  ensure
    fault&.call(*values.map { 0 })
  end

  def test_a_launch_gets_the_memory_that_the_pool_holds
    x = stored(floats(5000) + 1)
    stored(Cumo::SFloat.new(1 << 20).seq).free

    with_fault("stand_in_starve_launches", Fiddle::TYPE_SIZE_T, 2 << 20) do
      assert_array Array(1..5000).map { _1 * 2 }, x * 2
    end
  end

  def test_short_writes_that_wait_in_the_queue_happen_or_raise
    terms = stored(floats(2000) + 1)
    x = stored(floats(100_000) * 0)
    written = with_fault("stand_in_fail_after", Fiddle::TYPE_INT, 10, INVALID_VALUE) do
      (0...40).select do |i|
        x[(i * 2000)...(i * 2000 + 2000)] = terms
      rescue CUDA::RuntimeError
        false
      end
    end

    assert_includes 1...40, written.size
    assert_array Array.new(50) { written.include?(_1) ? 2_001_000 : 0 }, x.reshape(50, 2000).sum(axis: 1)
  end

  # With no pool, freeing the write's temporary submits the queue, and cannot raise.
  def test_a_write_in_place_happens_or_raises
    index = Cumo::Int32.cast([2, 0, 1])
    terms = stored(floats(100) + 1)
    CUDA::MemoryPool.disable
    12.times do |calls|
      x = stored(floats(5000) + 1)
      expected = with_fault("stand_in_fail_after", Fiddle::TYPE_INT, calls, INVALID_VALUE) do
        x[0..2] = (terms * 2)[index]
        [6, 2, 4]
      rescue CUDA::RuntimeError
        [1, 2, 3]
      end

      assert_array expected, x[0..2]
    end
  ensure
    CUDA::MemoryPool.enable
  end
end
