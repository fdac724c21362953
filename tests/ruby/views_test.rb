# frozen_string_literal: true

require_relative "test_helper"

# Rearranging an array without moving its data.
class ViewsTest < Minitest::Test
  def setup
    @cube = Numo::Int32.new(2, 3, 4).seq
  end

  def test_axes_can_be_permuted
    assert_equal [4, 3, 2], @cube.transpose.shape
    assert_equal [3, 2, 4], @cube.transpose(1, 0).shape
    assert_equal [2, 4, 3], @cube.transpose(-1, -2).shape
    assert_equal @cube[1, 2, 3], @cube.swapaxes(0, -1)[3, 2, 1]
    [[0, 0], [0, 2], [0, -1], [0, 1, 2, 3], [nil]].each do |axes|
      assert_raises(ArgumentError) do
        @cube.transpose(*axes)
      end
    end
  end

  def test_reverse_takes_axes_as_a_reduction_does
    assert_equal [23, 3, 11, 20],
                 [@cube.reverse[0], @cube.reverse(-1)[0], @cube.reverse(axis: 1..)[0], @cube.reverse(0, 1)[0]]
    assert_raises(Numo::NArray::DimensionError) { @cube.reverse(3) }
    assert_raises(ArgumentError) { @cube.reverse(0, axis: 1) }
    assert_match(/unknown keyword: :axes/, assert_raises(ArgumentError) { @cube.reverse(axes: 1) }.message)
  end

  def test_diagonals
    assert_array [[1, 6, 11], [13, 18, 23]], @cube.diagonal(1)
    assert_array [[0, 13], [4, 17], [8, 21]], @cube.diagonal([0, 2])
    assert_array [4, 1], @cube[0, [1, 0], true].diagonal
    assert_raises(ArgumentError) { @cube.diagonal(-3) }
    assert_raises(ArgumentError) { @cube.diagonal([1, -2]) }
  end

  def test_flatten_writes_through_whatever_the_layout
    @cube.transpose.flatten[1] = -1
    assert_equal(-1, @cube[1, 0, 0])
  end

  def test_reshape
    assert_equal [6, 4], @cube.reshape(true, 4).shape
    assert_array [0, 12, 4], @cube.transpose.reshape(24)[0..2]
    [[5, nil], [nil, nil], [-4, -6], [2**40, 2**40], [nil, 0], [24.0], []].each do |shape|
      assert_raises(ArgumentError) { @cube.reshape(*shape) }
    end
  end

  def test_reshape_in_place_needs_a_contiguous_array
    half = @cube[1, true, true]
    assert_array [[12, 13, 14, 15, 16, 17], [18, 19, 20, 21, 22, 23]], half.reshape!(2, 6)
    assert_raises(StandardError) { @cube.transpose.reshape!(24) }
    assert_equal [2, 3, 4], @cube.shape
  end

  def test_contiguity
    assert_equal [true, true, false, false],
                 [@cube, @cube[1, true, true], @cube[true, 0..1, true], @cube[[0], true, true]].map(&:contiguous?)
    assert_predicate @cube.transpose, :fortran_contiguous?
    assert_equal([false, true], [Numo, Cumo].map { |xm| xm::Int32.zeros(3, 4)[1..1, 1..2].contiguous? })
  end

  def test_rank_is_limited
    assert_raises(Numo::NArray::DimensionError) { Numo::Int8.zeros([1] * 62).expand_dims(0) }
    assert_raises(Numo::NArray::DimensionError) { @cube.expand_dims(4) }
  end

  def test_views_and_copies_launch_nothing
    big = stored(Fumo::SFloat.new(400, 300).seq)
    work = stats_during { Fumo.eval(big.dup, big.reshape(true), big.transpose, big.reverse, big.diagonal, big[3.., 0]) }
    assert_equal [0, 0], work.values_at(:launches, :bytes_copied)
  end
end
