# frozen_string_literal: true

require_relative "test_helper"

# Arrays with more elements than 32 bits count. LARGE_ARRAYS=1 runs these, which need 60 GB on a GPU and 20 GB on a CPU.
class LargeArraysTest < Minitest::Test
  PERIOD = 251

  def setup = ENV.key?("LARGE_ARRAYS") || skip("set LARGE_ARRAYS=1")

  def teardown
    GC.start
    Fumo::CUDA::MemoryPool.free_all_blocks
    Fumo.synchronize
  end

  # Element i is i % PERIOD.
  def cycle(size) = stored(Numo::UInt8.cast(Numo::Int64.new(size).seq % PERIOD))
  def total(size) = (size / PERIOD * (0...PERIOD).sum) + (0...(size % PERIOD)).sum
  def places(size) = [0, (2**31) - 1, 2**31, (2**32) - 1, 2**32, size - 1].select { |place| place < size }

  def assert_elements(array)
    places(array.size).each { |place| assert_equal yield(place), array[place], "element #{place}" }
  end

  { "2_31" => (2**31) + 1004, "2_32" => (2**32) + 1004 }.each do |name, size|
    define_method(:"test_map_and_reduce_past_#{name}") do
      values = cycle(size)
      assert_elements(stored(values.reverse + 1)) { |i| ((size - 1 - i) % PERIOD) + 1 }
      assert_equal total(size), values.sum
      table = values.reshape(4, size / 4)
      assert_equal total(size) - total(size / 4 * 3), table.sum(axis: 1)[3]
      assert_equal (1..4).map { |row| ((row * size / 4) - 1) % PERIOD }.max, table.max(axis: 0)[-1]
    end

    define_method(:"test_scan_past_#{name}") do
      assert_elements(cycle(size).cumsum) { |i| total(i + 1) % 256 }
    end

    define_method(:"test_index_past_#{name}") do
      values = cycle(size)
      list = Numo::Int64.cast(places(size)) + 0
      assert_equal places(size).map { |place| place % PERIOD }, values[list].to_a
      values[list[1..]] = 254
      values[-3..-2] = 255
      assert_equal [size - 3, size - 3], [values.max_index, values.argmax]
      assert_equal places(size).drop(1), values.eq(254).where.to_a
    end

    define_method(:"test_sort_past_#{name}") do
      sorted = cycle(size).sort
      zeros = (size + PERIOD - 1) / PERIOD
      assert_equal [0, 1, PERIOD - 1, total(size)], [sorted[zeros - 1], sorted[zeros], sorted[-1], sorted.sum]
      assert_equal 0, sorted[1..].lt(sorted[..-2]).count_true
    end
  end

  def test_running_out_of_device_memory
    skip "needs a GPU" unless Fumo.backend == :cuda
    kept = stored(Numo::Int64.new(LARGE).seq)
    # 8 TB
    error = assert_raises(Fumo::CUDA::OutOfMemoryError) { stored(Numo::Int64.new(2**40).seq + kept[1..1]) }
    assert_match(/out of device memory/, error.message)
    # Garbage that adds up to several cards.
    sums = Array.new(12) { |turn| stored(Numo::Int64.new(2**31).seq(turn))[-1] }
    assert_equal [Array((2**31) - 1..(2**31) + 10), LARGE - 1], [sums, kept.max]
  end

  def test_live_arrays_that_fill_the_card_keep_their_values
    skip "needs a GPU" unless Fumo.backend == :cuda
    size = 15 * (2**28) # 30 GiB
    live = []
    assert_raises(Fumo::CUDA::OutOfMemoryError) { loop { live << stored(Numo::Int64.new(size).seq(live.size)) } }
    assert_equal Array.new(live.size) { |turn| size - 1 + turn }, live.map(&:max)
    live.each(&:free)
    assert_equal size - 1, stored(Numo::Int64.new(size).seq)[-1]
  end

  def test_sort_of_rows_that_together_pass_32_bits
    rows = ((2**32) / PERIOD) + 9
    sorted = cycle(rows * PERIOD).reshape(rows, PERIOD).reverse(1).sort(axis: 1)
    assert_equal 0, sorted.ne(Numo::UInt8.new(PERIOD).seq).count_true
  end
end
