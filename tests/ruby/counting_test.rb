# frozen_string_literal: true

require_relative "test_helper"

# Questions about a Bit array, and bincount.
class CountingTest < Minitest::Test
  def bits = Numo::Bit[[1, 0, 1], [1, 0, 0]]

  def test_counts
    assert_equal [3, 3], [bits.count_true, bits.count_false]
    assert_array [0, 2, 1], bits.count_false(axis: 0), Numo::Int64
    assert_equal 0, Numo::Bit[].count_true
  end

  def test_cumo_keeps_a_count_in_an_array_unless_asked
    with_compatible_mode(Cumo, enabled: false) do
      assert_instance_of Cumo::UInt64, Cumo::Bit[1, 0, 1].count_true
      assert_same 2, Cumo::Bit[1, 0, 1].count_true_cpu
    end
  end

  def test_all_any_and_none
    assert_equal [false, true, false], [bits.all?, bits.any?, bits.none?]
    assert_equal([[1, 0, 0], [1, 0, 1], [0, 1, 0]], %i[all? any? none?].map { |name| bits.send(name, axis: 0).to_a })
    assert_equal([false, false, true], %i[all? any? none?].map { |name| Numo::Bit[].send(name) })
  end

  def test_one_odd_bit_is_found_wherever_it_lies
    [0, 300, 5000, (300 * 400) - 1].each do |position|
      array = stored(Fumo::Int32.new(300, 400).seq.eq(position))
      assert_equal [true, true, false], [array.any?, array.transpose.any?, stored(~array).all?]
    end
    refute_predicate stored(Fumo::Int32.new(300, 400).seq.lt(0)), :any?
  end

  def test_where_counts_positions_in_a_view_s_own_order
    assert_array [0, 2, 3], bits.where, Numo::Int32
    assert_equal [[0, 1, 4], [2, 3, 5]], bits.transpose.where2.map(&:to_a)
    assert_array [], Numo::Bit[0, 0].where, Numo::Int32
  end

  def test_where_of_a_long_expression
    assert_array 5.step(LARGE - 1, 1000).to_a, (Numo::Int32.new(LARGE).seq % 1000).eq(5).where
  end

  def test_bincount
    assert_array [1, 0, 2], Numo::UInt8[2, 0, 2].bincount, Numo::UInt32
    assert_array [1, 0, 2, 0], Numo::Int64[2, 0, 2].bincount(minlength: 4)
    assert_array [0.5, 0, 5], Numo::Int32[2, 0, 2].bincount(Numo::SFloat[1, 0.5, 4]), Numo::SFloat
  end

  def test_bincount_counts_each_row_and_broadcasts_weights
    assert_array [[0, 1, 1], [2, 0, 0]], Numo::Int8[[1, 2], [0, 0]].bincount
    assert_array [[0, 1, 2], [3, 0, 0]], Numo::Int8[[1, 2], [0, 0]].bincount([1, 2]), Numo::DFloat
    assert_array [[2, 1], [4, 3]], Numo::Int8[1, 0].bincount([[1, 2], [3, 4]])
  end

  def test_bincount_refuses_what_has_no_bin
    assert_raises(ArgumentError) { (Numo::Int32.new(LARGE).seq - 1).bincount }
    assert_raises(ArgumentError) { Numo::Int32[1].bincount(minlength: -1) }
    assert_raises(RangeError) { Numo::UInt64[Numo::UInt64::MAX].bincount }
    assert_raises(Numo::NArray::ShapeError) { Numo::Int32[1, 2].bincount([1]) }
    assert_raises(Numo::NArray::DimensionError) { Numo::Int32[1, 2].bincount(1) }
  end
end
