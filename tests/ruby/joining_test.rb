# frozen_string_literal: true

require_relative "test_helper"

class JoiningTest < Minitest::Test
  def grid(xm) = xm::Int32[[1, 2, 3], [4, 5, 6]]

  def test_concatenate_chooses_a_type_and_lifts_low_ranks
    NAMESPACES.each do |xm|
      assert_array [1.0, 2.0, 0.5, 7.0], xm::NArray.concatenate([xm::Int8[1, 2], [0.5], 7]), xm::DFloat
      assert_array [[1, 2, 3], [4, 5, 6], [7, 8, 9]], grid(xm).concatenate([7.5, 8, 9]), xm::Int32
      assert_array [[1, 2, 3, 3], [4, 5, 6, 6]], grid(xm).concatenate(grid(xm)[true, 2..], axis: -1)
      assert_array [1, 2], xm::Int32.concatenate([xm::Int32[], [1, 2], []])
    end
  end

  def test_stacks
    NAMESPACES.each do |xm|
      parts = [xm::Int32[1, 2], [3, 4]]
      assert_array [1, 2, 3, 4], xm::NArray.hstack(parts)
      assert_array [[1, 2], [3, 4]], xm::NArray.vstack(parts)
      assert_array [[1, 3], [2, 4]], xm::NArray.column_stack(parts)
      assert_array [[[1, 3], [2, 4]]], xm::NArray.dstack(parts)
    end
  end

  def test_parts_that_do_not_fit
    assert_raises(Numo::NArray::ShapeError) { grid(Numo).concatenate([1, 2]) }
    assert_raises(Numo::NArray::ShapeError) { Numo::NArray.hstack([grid(Numo), [[1]]]) }
    assert_raises(Numo::NArray::DimensionError) { grid(Numo).append([1, 2, 3], axis: 0) }
    assert_raises(ArgumentError) { grid(Numo).concatenate(grid(Numo), axis: 2) }
    assert_raises(ArgumentError) { Numo::Int32.concatenate([]) }
    assert_raises(TypeError) { Numo::Int32.concatenate(["1"]) }
  end

  def test_append_flattens_without_an_axis
    NAMESPACES.each { |xm| assert_array [1, 4, 2, 5, 3, 6, 7], grid(xm).transpose.append(7) }
  end

  def test_split_gives_views
    NAMESPACES.each do |xm|
      line = xm::Int32.new(7).seq
      assert_equal [[0, 1, 2], [3, 4], [5, 6]], line.split(3).map(&:to_a)
      assert_equal [[0, 1], [2, 3, 4, 5, 6], []], line.split([2, 9]).map(&:to_a)
      line.split(2).last.fill(0)
      assert_array [0, 1, 2, 3, 0, 0, 0], line
      assert_equal [[[1], [4]], [[2, 3], [5, 6]]], grid(xm).hsplit(xm::Int32[1]).map(&:to_a)
    end
    assert_raises(ZeroDivisionError) { grid(Numo).split(0) }
    assert_raises(TypeError) { grid(Numo).split("2") }
  end

  def test_delete
    NAMESPACES.each do |xm|
      assert_array [1, 2, 3, 4, 5], grid(xm).delete(-1)
      assert_array [[2], [5]], grid(xm).delete([0, 2, 0], 1)
      assert_array [[4, 5, 6]], grid(xm).delete(0, 0)
      assert_array [1, 5, 6], grid(xm).delete(1..3)
      assert_raises(IndexError) { grid(xm).delete(6) }
    end
  end

  def test_insert
    NAMESPACES.each do |xm|
      assert_array [1, 8, 9, 2, 3, 4, 5, 6], grid(xm).insert(1, [8, 9])
      assert_array [[1, 8, 2, 3], [4, 9, 5, 6]], grid(xm).insert(1, [8, 9], axis: 1)
      assert_array [[1, 2, 3], [4, 5, 6], [0, 0, 0]], grid(xm).insert(2, 0, axis: 0)
      assert_raises(IndexError) { grid(xm).insert([1, 9], 0) }
    end
  end

  def test_insert_at_several_positions_leaves_them_unchanged
    positions = Numo::Int64[3, 0, 3]
    assert_array [8, 1, 2, 3, 7, 9], Numo::Int32[1, 2, 3].insert(positions, [7, 8, 9])
    assert_array [3, 0, 3], positions
  end

  def test_results_do_not_follow_later_writes
    source = Fumo::Int32.new(LARGE).seq
    results = [source.append(source), source.delete(0), source.insert(1, 5)]
    source.fill(-1)
    assert_equal([[0, 1], [1, 2], [0, 5]], results.map { |result| result[0..1].to_a })
  end
end
