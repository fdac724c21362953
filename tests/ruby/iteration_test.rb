# frozen_string_literal: true

require_relative "test_helper"

# each, map and their _with_index forms.
class IterationTest < Minitest::Test
  def test_elements_come_in_row_major_order_with_their_coordinates
    grid = Fumo::Int32.new(2, 2).seq.transpose
    assert_equal [[0, 0, 0], [2, 0, 1], [1, 1, 0], [3, 1, 1]], grid.to_enum(:each_with_index).to_a
    assert_array [[0, 12], [101, 113]], (grid.map_with_index { |x, i, j| x + (100 * i) + (10 * j) })
    assert_equal [[4.0, 0]], Numo::DFloat.cast(4).to_enum(:each_with_index).to_a
  end

  def test_long_walks_over_pending_views
    view = (Numo::Int32.new(331, 307).seq * 3).transpose.reverse(0)
    assert_equal view.to_a.flatten, view.to_enum(:each).to_a
    assert_same_array view + 1, view.map(&:succ)
    long_rows = Numo::Int32.new(LARGE, 2).seq.transpose
    assert_same_array long_rows, long_rows.map(&:itself)
  end

  def test_a_block_sees_its_own_writes
    [5, LARGE].each do |length|
      array = Numo::Int32.zeros(length)
      alias_of_it = array.reverse
      seen = []
      array.each_with_index do |x, i|
        seen << x
        break if i == 4

        i.even? ? array[i + 1] = x + 1 : alias_of_it.inplace + 10
      end
      assert_equal [0, 1, 10, 11, 20], seen
    end
  end

  def test_map_in_place_writes_as_it_goes
    array = Numo::Int32[1, 2, 3]
    array.inplace.map_with_index { |x, i| i.zero? ? x : x + array[i - 1] }
    assert_array [1, 3, 6], array
    array[[0, 0]].inplace.map(&:succ)
    assert_equal 3, array[0]
    assert_raises(RuntimeError) { array.freeze.inplace.map { 0 } }
  end

  def test_blocks_may_leave_early
    array = Numo::DFloat.new(6).seq
    assert_equal 2, (array.each { |x| break x if x > 1 })
    assert_equal :out, catch(:done) { array.map { |x| x < 2 ? x : throw(:done, :out) } }
    assert_raises(TypeError) { array.map(&:to_s) }
    assert_equal 0, array.to_enum(:each).next
    assert_raises(LocalJumpError) { array.each }
  end

  def test_a_block_that_reshapes_or_frees_the_array
    array = Numo::Int32.new(2, 3).seq
    assert_array [[0, 1, 2], [3, 4, 5]], (array.map { |x| x.tap { array.reshape!(6) } })
    assert_raises(RuntimeError) { array.each { array.free } }
    assert_raises(RuntimeError) { array.seq.each { array.send(:initialize, 1) } }
  end
end
