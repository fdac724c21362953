# frozen_string_literal: true

require_relative "test_helper"

# Reading and writing through every kind of subscript.
class SubscriptsTest < Minitest::Test
  def setup
    @grid = Numo::Int32.new(3, 4).seq
  end

  def test_positions
    assert_equal [6, 11, 5, 4], [@grid[1, 2], @grid[-1, -1], @grid[5], @grid[1.9, 0]]
    assert_equal 9, @grid.transpose[5]
    assert_array [[6]], @grid.slice(1, 2)
  end

  def test_ranges
    row = Numo::Int32.new(6).seq
    { (1..3) => [1, 2, 3], (1...-1) => [1, 2, 3, 4], (4..) => [4, 5], (..1) => [0, 1], (0...0) => [], (3..2) => [],
      (2...-2).each => [2, 3], (0..).step(4) => [0, 4], 5.step(0, -2) => [5, 3, 1],
      (1..5).step(2**62) => [1] }.each do |range, expected|
      assert_array expected, row[range]
    end
  end

  def test_symbols
    assert_equal [3, 1, 4], @grid[:*, :new, nil].shape
    assert_array [1, 5, 9], @grid[false, 1]
    assert_array [8, 4, 0], @grid[:reverse, 0]
    assert_array [12, 15, 18, 21], @grid[:sum, true].sum
  end

  def test_lists_select_along_their_own_axes
    assert_array [[11, 8], [3, 0]], @grid[[2, 0], Numo::Int8[-1, 0]]
    assert_array [[4, 7]], @grid[Numo::Bit[0, 1, 0], [0, 3]]
    assert_array [0, 1, 7], @grid[[0..1, 7]]
    assert_array [[1, 2], [3, 11]], @grid[Numo::Int32[[1, 2], [3, -1]]]
    assert_array [8, 3], @grid.at([2, 0], [0, -1])
    assert_array [1, 6, 11], @grid.at(0..2, 1..3)
  end

  def test_views_of_views_write_through
    @grid[[2, 0], true].transpose[1.., true][[0, 2], 0] = [-1, -2]
    @grid.reverse(1).flatten[0] = -3
    assert_array [[0, 1, 2, -3], [4, 5, 6, 7], [8, -1, 10, -2]], @grid
  end

  def test_large_pending_index_arrays
    values = Numo::Int64.new(LARGE).seq * 3
    positions = -1 - Numo::Int32.new(LARGE).seq
    assert_equal [3 * (LARGE - 1), 0], values[positions].to_a.values_at(0, -1)
    values[positions] = Numo::Int64.new(LARGE).seq
    assert_equal [LARGE - 1, 0], values.to_a.values_at(0, -1)
  end

  def test_a_view_keeps_the_positions_it_was_made_with
    [4, LARGE].each do |length|
      positions = Numo::Int64.new(length).seq
      view = Numo::Int32.new(length).seq[positions]
      positions.fill(0)
      assert_equal 3, view[3]
    end
  end

  def test_the_last_write_to_a_repeated_position_wins
    target = Numo::Int32.zeros(3)
    target[[1, 0, 1]] = [5, 6, 7]
    assert_array [6, 7, 0], target
  end

  def test_masks
    assert_array [9, 10, 11], @grid[@grid > 8]
    assert_array [3, 7, 11], (@grid.transpose % 4).eq(3).mask(@grid.transpose)
    @grid[@grid > 9] = [-1, -2]
    @grid[@grid.eq(0)] = 50
    assert_array [[50, 1, 2, 3], [4, 5, 6, 7], [8, 9, -1, -2]], @grid
  end

  def test_one_value_under_a_mask_waits_for_nothing
    values = stored(Fumo::SFloat.new(LARGE).seq)
    assert_flushes(0) { values[values > 2] = 0 }
    assert_equal 3, values.sum
  end

  def test_store_broadcasts_and_reads_before_it_writes
    @grid[0..1, true] = Numo::DFloat[1.5, 2.5, 3.5, 4.5]
    assert_array [1, 2, 3, 4], @grid[1, true]
    row = Numo::Int32.new(4).seq
    row[1..] = row[0..-2]
    assert_array [0, 0, 1, 2], row
    row[0] = Numo::DFloat[[9]]
    assert_equal 9, row[0]
  end

  def test_numos_peculiar_writes
    @grid[Numo::Int32[[0, 1], [2, 3]]] = 9
    assert_array [0, 1, 2, 3], @grid[0, true]
    @grid[0..0, 0..1] = Numo::Int32[[5, 6], [7, 8]]
    assert_array [7, 8, 2, 3], @grid[0, true]
  end

  def test_bad_subscripts_raise_numos_classes
    { [3, 0] => IndexError, [12] => IndexError, [0, 0, 0] => IndexError, [3, true] => RangeError,
      [0..3, 0] => RangeError, [[3], 0] => IndexError, [false, false] => IndexError, ["0"] => IndexError,
      [:other] => IndexError, [(0..2).step(0.5)] => ArgumentError, [Numo::Bit[1, 0], 0] => IndexError,
      [Numo::Bit[1, 0, 1]] => Numo::NArray::ShapeError, [Numo::UInt64[(2**64) - 1]] => IndexError,
      [2**64] => RangeError }.each do |subscripts, error|
      assert_raises(error, subscripts.inspect) { @grid[*subscripts] }
      assert_raises(error, subscripts.inspect) { @grid[*subscripts] = 1 }
    end
    assert_array (0..11).to_a, @grid.flatten
  end

  def test_bad_values_leave_the_array_as_it_was
    assert_raises(Numo::NArray::ShapeError) { @grid[0, true] = Numo::Int32[1, 2] }
    assert_raises(Numo::NArray::ShapeError) { @grid[0, 0] = [1, 2] }
    assert_raises(Numo::NArray::CastError) { @grid[0, true] = "text" }
    assert_raises(TypeError) { @grid[0, true] = [9, 9, "text", 9] }
    assert_array (0..11).to_a, @grid.flatten
  end

  def test_frozen_arrays_refuse_every_write
    view = @grid[0, true]
    frozen_view = Numo::Int32.zeros(4)[0..].freeze
    @grid.freeze
    writes = [->(a) { a[0] = 1 }, ->(a) { a[[0]] = 1 }, ->(a) { a[a >= 0] = 1 }, ->(a) { a.fill(1) }, :seq.to_proc,
              ->(a) { a.store([1]) }, ->(a) { a.store_binary("\0" * 48) }]
    [@grid, view, frozen_view].product(writes) { |array, write| assert_raises(RuntimeError) { write.call(array) } }
    assert_array [[0, 1, 2, 3], [0, 0, 0, 0]], Numo::Int32[view, frozen_view]
  end

  def test_an_element_follows_the_namespace
    assert_instance_of Integer, Numo::Int32[4][0]
    assert_instance_of Fumo::Scalar, Fumo::Int32[4][0]
    array = Cumo::Int32[4, 5]
    assert_equal [Cumo::Int32, [], 5], [array[1].class, array[1].shape, array.aref_cpu(1)]
    array[1].fill(6)
    assert_equal 6, array[array.argmax].extract_cpu
    with_compatible_mode(Cumo) { assert_instance_of Integer, array[1] }
  end
end
