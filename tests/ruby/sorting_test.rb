# frozen_string_literal: true

require_relative "test_helper"

# sort, sort_index, argsort and median.
class SortingTest < Minitest::Test
  NAN = Float::NAN

  def test_sorts_along_each_choice_of_axes
    array = Numo::Int32[[[7, 2], [5, 0]], [[1, 6], [3, 4]]]
    assert_array [[[0, 1], [2, 3]], [[4, 5], [6, 7]]], array.sort
    assert_array [[[1, 2], [3, 0]], [[7, 6], [5, 4]]], array.sort(axis: 0)
    assert_array [[[1, 2], [0, 3]], [[6, 7], [4, 5]]], array.sort(axis: [0, 2])
    assert_predicate array.sort(axis: 0), :contiguous?
  end

  def test_sort_index_gives_flat_positions_and_argsort_places
    array = Numo::DFloat[[5, 1, 3], [2, 8, 0]]
    assert_array [[3, 1, 5], [0, 4, 2]], array.sort_index(axis: 0), Numo::Int32
    assert_array [[1, 0, 1], [0, 1, 0]], array.argsort(0), Numo::Int32
    assert_array [[1, 2, 0], [2, 0, 1]], array.argsort
    assert_array [5, 1, 3, 2, 0, 4], array.argsort(axis: nil)
  end

  def test_a_long_sort_is_stable
    random = Random.new(3)
    values = Array.new(5000) { random.rand(-9..9) }
    expected = values.each_index.sort_by { |i| [values[i], i] }
    [Numo::Int8, Numo::DFloat].each { |type| assert_array expected, type.cast(values).sort_index }
  end

  def test_nan_sorts_last_and_zeros_tie
    array = Numo::SFloat[NAN, 0.0, -0.0, -NAN, -Float::INFINITY]
    assert_equal "[-Infinity, -0.0, 0.0, NaN, NaN]", array.sort.to_a.inspect
    assert_array [4, 1, 2, 0, 3], array.sort_index
  end

  def test_in_place_sort_writes_through_an_indexed_view
    array = Numo::Int32[9, 8, 7, 6, 5]
    array[[0, 2, 4]].inplace.sort
    assert_array [5, 8, 7, 6, 9], array
  end

  def test_median_ignores_nan_unless_asked
    array = Numo::DFloat[[4, 1, 2, 9], [4, NAN, 2, 9], [NAN, NAN, NAN, NAN], [NAN, 1e308, NAN, NAN]]
    assert_equal "[3.0, 4.0, NaN, 1.0e+308]", array.median(axis: 1).to_a.inspect
    assert_equal "[3.0, NaN, NaN, NaN]", array.median(axis: 1, nan: true).to_a.inspect
  end

  def test_median_of_integers_truncates
    assert_array [[110], [-1]], Numo::Int8[[100, 120], [-3, 0]].median(axis: 1, keepdims: true), Numo::Int8
    assert_equal 2000, Numo::Int32.new(4001).seq.reverse.median
  end

  def test_bad_arguments
    assert_raises(Numo::NArray::DimensionError) { Numo::DFloat[1, 2].argsort(axis: 1) }
    assert_raises(Numo::NArray::ShapeError) { Numo::DFloat[].argsort }
    assert_raises(ArgumentError) { Numo::DFloat[1, 2].argsort(0, 0) }
  end
end
