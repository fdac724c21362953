# frozen_string_literal: true

require_relative "cuda_helper"

# Devices, the pool, streams, events and pinned memory, which work with or without a GPU.
class CudaControlTest < Minitest::Test
  include CudaTestHelper

  def test_every_namespace_has_the_module_and_its_errors
    NAMESPACES.each { |xm| assert_equal [CUDA, CUDA], [xm::CUDA, xm::Cuda] }
    %i[RuntimeError DriverError NVRTCError CompileError CublasError CUDNNError OutOfMemoryError].each do |name|
      assert_operator CUDA.const_get(name, false), :<, Fumo::BackendError
    end
    assert_kind_of Module, CUDA::Cublas
    refute require("cumo/cuda")
  end

  def test_device_queries
    facts = [Runtime.cudaGetDeviceCount, Runtime.cudaDriverGetVersion, Runtime.cudaRuntimeGetVersion]
    assert_equal [0, 0, 0], [Runtime.cudaGetDevice, CUDA::Device.current_id, CUDA::Device.get_currend_id]
    refute CUDA::Device.new.can_access_peer?(0)
    return assert_equal([0, 0, 0], facts) unless gpu?

    facts.zip([1, 12_000, 12_000]) { |fact, least| assert_operator fact, :>=, least }
    assert_equal [75, 76].map { |at| Runtime.cudaDeviceGetAttributes(at, 0) }.join, CUDA::Device.new.compute_capability
    assert_match(/cuDeviceGetAttribute.*CUDA_ERROR_INVALID_VALUE/,
                 assert_raises(CUDA::RuntimeError) { Runtime.cudaDeviceGetAttributes(-5, 0) }.message)
  end

  def test_selecting_a_device
    assert_nil CUDA::Device.new(0).use
    assert_equal(0, CUDA::Device.new(0).with { CUDA::Device.new.id })
    [-1, 200, 256].each do |id|
      error = assert_raises(CUDA::RuntimeError) { Runtime.cudaSetDevice(id) }
      assert_match(/invalid device ordinal #{id}/, error.message)
    end
    assert_raises(TypeError) { CUDA::Device.new("0") }
    assert_equal 0, Runtime.cudaGetDevice
  end

  def test_synchronizing_computes_results_but_not_temporaries
    x = stored(floats(LARGE))
    Runtime.cudaDeviceSynchronize
    y = x * 2 + 1
    assert_operator stats_during { CUDA::Device.new.synchronize }[:bytes_stored], :<, 2 * x.byte_size
    assert_launches(0) { assert_equal 21, y[10].to_f }
  end

  def test_events_enclose_the_work_between_them
    x = stored(floats(LARGE))
    start = CUDA::Event.new.record
    y = x * 2 + 1
    stop = CUDA::Event.new(blocking: true)
    assert_launches(1) { CUDA::Stream.null.record(stop) }
    assert_predicate stop.synchronize, :done?
    assert_operator CUDA.get_elapsed_time(start, stop), :>, 0
    assert_launches(0) { assert_equal 7, y[3].to_f }
  end

  def test_events_that_cannot_be_timed
    recorded = CUDA::Event.new.record
    assert_predicate CUDA::Event.new.synchronize, :done?
    assert_raises(CUDA::RuntimeError) { CUDA.get_elapsed_time(CUDA::Event.new, recorded) }
    assert_raises(CUDA::RuntimeError) { CUDA.get_elapsed_time(CUDA::Event.new(timing: false).record, recorded) }
    assert_raises(TypeError) { recorded.record(0) }
    handle = recorded.handle
    2.times { recorded.destroy }
    assert_raises(ArgumentError) { recorded.synchronize }
    assert_raises(ArgumentError) { Runtime.cudaEventQuery(handle) }
  end

  def test_a_stream_is_current_for_a_block_in_one_thread
    stream = CUDA::Stream.new(non_blocking: true)
    x = stored(floats(LARGE))
    y = stream.with do
      assert_equal [stream, stream.ptr], [CUDA::Stream.current, Runtime.current_stream]
      assert_predicate Thread.new { CUDA::Stream.current }.value, :null?
      assert_raises(ArgumentError) { stream.destroy }
      x * 2 + 1
    end
    assert_predicate stream, :done?
    assert_launches(0) { assert_equal 5, y[2].to_f }
    assert_raises(IOError) { stream.with { raise IOError } }
    assert_same CUDA::Stream.null, CUDA::Stream.current
    2.times { stream.destroy }
    assert_raises(ArgumentError) { stream.use }
  end

  def test_streams_by_handle
    handle = Runtime.cudaStreamCreateWithFlags(Runtime::CUDA_STREAM_DEFAULT)
    Runtime.current_stream = handle
    assert_equal handle, CUDA::Stream.current.wait_event(CUDA::Stream.null.record).synchronize.ptr
    Runtime.current_stream = 0
    Runtime.cudaStreamDestroy(handle)
    [handle, 12_345].each do |stale|
      assert_raises(ArgumentError) { Runtime.current_stream = stale }
      assert_raises(ArgumentError) { Runtime.cudaStreamSynchronize(stale) }
    end
  end

  def test_the_collector_releases_streams_and_events
    handles = Thread.new { Array.new(20) { [CUDA::Stream.new.ptr, CUDA::Event.new.ptr] } }.value
    GC.start
    assert_raises(ArgumentError) { handles.each { |stream, _| Runtime.cudaStreamQuery(stream) } }
    assert_raises(ArgumentError) { handles.each { |_, event| Runtime.cudaEventQuery(event) } }
  end

  def test_pinned_bytes
    pinned = CUDA::PinnedMemory.new(6).write("abc").write("é", 4)
    assert_equal ["abc\0é".b, "bc", 6], [pinned.to_binary, pinned.read(2, 1), pinned.bytesize]
    [[7], [1, 6], [-1], [1, -1], [nil, 7]].each { |range| assert_raises(RangeError) { pinned.read(*range) } }
    assert_raises(RangeError) { pinned.write("abc", 4) }
    assert_raises(ArgumentError) { CUDA::PinnedMemory.new(0) }
    2.times { pinned.free }
    assert_raises(ArgumentError) { pinned.read }
  end

  def test_pinned_copies_keep_their_place_among_other_work
    [nil, CUDA::Stream.new].each do |stream|
      x = floats(LARGE) * 2 + 1
      pinned = x.get(CUDA::PinnedMemory.new(x.byte_size), stream: stream)
      x[1] = -1
      y = floats(LARGE)
      earlier = y.dup
      assert_same y, y.set(pinned, stream: stream)
      assert_equal [1, 3, 5], y[0..2].to_a
      pinned.write([9].pack("f"))
      assert_equal [[1, -1], [1, 3], [0, 1]], ([x, y, earlier].map { |array| array[0..1].to_a })
    end
  end

  def test_pinned_copies_of_views_and_strings
    x = floats(6)
    x[4..5].set(x[1..2].get(CUDA::PinnedMemory.new(8)))
    assert_array [0, 1, 2, 3, 1, 2], Cumo::SFloat.new(6).set(x.get)
    assert_array [7], Numo::Int8.new(1).set(CUDA::PinnedMemory.from_binary("\a"))
  end

  def test_pinned_copies_that_are_refused
    pinned = CUDA::PinnedMemory.new(8)
    assert_raises(ArgumentError) { floats(3).set(pinned) }
    assert_raises(ArgumentError) { floats(4)[(0..).step(2)].get(pinned) }
    assert_raises(ArgumentError) { floats(2).get(stream: CUDA::Stream.null) }
    assert_raises(TypeError) { Cumo::Bit.new(64).set(pinned) }
    assert_raises(TypeError) { floats(2).get(pinned, stream: 0) }
    assert_raises(TypeError) { floats(2).set(8) }
    assert_raises(RuntimeError) { floats(2).freeze.set(pinned) }
    assert_raises(RuntimeError) { Cumo::SFloat.new(2).get(pinned) }
  end

  def test_the_pool_counts_and_frees_its_blocks
    pool = CUDA::MemoryPool
    x = floats(LARGE)
    Runtime.cudaDeviceSynchronize
    stored(x * 2 + 1)
    GC.start
    GC.disable
    before = pool.used_bytes
    y = stored(x * 2 + 1)
    assert_in_delta y.byte_size, pool.used_bytes - before, y.byte_size / 8
    y.free
    assert_operator pool.free_bytes, :>=, x.byte_size
    assert_operator pool.n_free_blocks, :>=, 1
    assert_equal pool.used_bytes + pool.free_bytes, pool.total_bytes
    pool.free_all_blocks
    assert_equal [before, 0, 0], [pool.total_bytes, pool.free_bytes, pool.n_free_blocks]
  ensure
    GC.enable
  end

  def test_disabling_the_pool
    pool = CUDA::MemoryPool
    assert_equal [true, false, false], [pool.disable, pool.enabled?, pool.disable]
    y = stored(floats(LARGE) * 2 + 1)
    assert_equal 3, y[1].to_f
    y.free
    assert_equal 0, pool.free_bytes if gpu?
    assert_equal [false, true], [pool.enable, pool.enabled?]
    refute in_child("Cumo::CUDA::MemoryPool.enabled?", feature: "fumo/cumo", env: { "CUMO_MEMORY_POOL" => "OFF" })
  ensure
    pool.enable
  end

  def test_running_out_of_gpu_memory
    needs_gpu
    huge = Cumo::SFloat.ones(2**40)
    error = assert_raises(CUDA::OutOfMemoryError) { kernels.get_function("put<3>").launch([huge], grid: 1, block: 1) }
    assert_match(/out of device memory/, error.message)
    huge.free
    assert_array [1, 3], floats(2) * 2 + 1
  end

  def test_what_needs_a_gpu_says_so
    skip "there is a GPU" if gpu?
    [-> { kernels }, -> { CUDA::Device.new.compute_capability }, -> { CUDA::LinkState.new },
     -> { CUDA::Module.new.load("") }, -> { CUDA::Compiler.new.compile_using_nvrtc("") },
     -> { CUDA::ElementwiseKernel.new("T x", "T y", "y = x", "same").call(floats(1)) }].each do |attempt|
      assert_match(/needs a GPU/, assert_raises(CUDA::RuntimeError, &attempt).message)
    end
  end
end
