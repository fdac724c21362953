# frozen_string_literal: true

require_relative "cuda_helper"

# Work on two GPUs. The stand-in has two, and aborts if one touches the other's memory.
class CudaDevicesTest < Minitest::Test
  include CudaTestHelper

  def setup = Runtime.cudaGetDeviceCount > 1 || skip("needs two GPUs, or the stand-in")

  def on_second(&block) = CUDA::Device.new(1).with(&block)
  def bytes_used = [0, 1].map { |id| CUDA::Device.new(id).with { CUDA::MemoryPool.used_bytes } }

  def test_work_runs_where_it_was_recorded
    x = floats(LARGE)
    GC.start
    GC.disable
    before = bytes_used
    y = on_second { x * 2 + 1 }
    assert_equal 21, y[10].to_f
    assert_equal([0, 2], bytes_used.zip(before).map { |now, earlier| (now - earlier) / x.byte_size })
  ensure
    GC.enable
  end

  def test_arrays_move_between_devices
    x = stored(floats(LARGE) * 2 + 1)
    y, = stored(on_second { x * 2 + 1 }, floats(LARGE) * 2 + 1)
    y[1] = -1
    copy = y.dup
    copy[2] = 0
    assert_equal [[7, -1, 23], [3, -1, 0], [1, 3, 5]], ([y * 2 + 1, copy, x].map { |array| array[0..2].to_a })
  end

  def test_each_device_has_its_own_library_handles
    square = Cumo::SFloat.cast(Array.new(64) { |row| Array.new(64) { row } })
    product = stored(square.dot(square))
    assert_equal 64 * 2016 * 2016, on_second { product.dot(square) }[true, 0].to_a[1] * 64
  end

  def test_a_kernel_runs_on_the_device_of_its_module
    y = floats(3)
    function = on_second { kernels.get_function("axpy") }
    refute_equal function.ptr, kernels.get_function("axpy").ptr
    axpy(y, floats(3, 1), 10)
    function.launch([y, floats(3, 1), [100].pack("f"), 3], grid: 1, block: 3)
    assert_array [110, 221, 332], y
  end

  def test_streams_and_events_of_another_device_are_refused
    stream = on_second { CUDA::Stream.new }
    assert_match(/kernel belongs to device 0, and the stream to device 1/,
                 assert_raises(ArgumentError) { axpy(floats(3), floats(3), 1, stream: stream) }.message)
    assert_raises(ArgumentError) { CUDA::Event.new.record(stream) }
    assert_predicate stream.wait_event(CUDA::Event.new.record).synchronize, :done?
  end

  def test_the_current_device_belongs_to_a_thread
    on_second { assert_equal 0, Thread.new { Runtime.cudaGetDevice }.value }
    3.times { assert_equal 0, Thread.new { Runtime.cudaGetDevice.tap { Runtime.cudaSetDevice(1) } }.value }
    assert_raises(IOError) { on_second { raise IOError } }
    assert_equal 0, Runtime.cudaGetDevice
  end
end
