# frozen_string_literal: true

require_relative "test_helper"

# Errors that depend on the data come from the call, with no read, however large and lazy the operands are.
class TimelyErrorsTest < Minitest::Test
  # A pending array with one zero, near its end.
  def with_one_zero(type = Fumo::Int32) = type.cast(Fumo::Int64.new(LARGE).seq.ne(LARGE - 2))

  def test_integer_division_by_zero
    INTEGER_TYPES.values_at(0, 2, -1).product(%i[/ % divmod]) do |name, operator|
      type = Fumo.const_get(name)
      assert_raises(ZeroDivisionError) { type.ones(LARGE).public_send(operator, with_one_zero(type)) }
      assert_raises(ZeroDivisionError) { with_one_zero(type).public_send(operator, 0) }
      assert_raises(ZeroDivisionError) { 7.public_send(operator, with_one_zero(type)) }
    end
    assert_raises(ZeroDivisionError) { with_one_zero.reciprocal }
    assert_raises(ZeroDivisionError) { with_one_zero / with_one_zero.min }
  end

  def test_a_zero_outside_the_view_is_no_error
    assert_equal 6 * (LARGE - 2), (6 / with_one_zero[0..-3]).sum
  end

  def test_a_divisor_is_checked_again_after_a_write
    divisor = Fumo::Int32.new(LARGE).seq(1)
    assert_equal 6, (6 / divisor)[0]
    divisor[7] = 0
    assert_raises(ZeroDivisionError) { 6 / divisor }
  end

  def test_a_known_range_is_forgotten_after_a_write_in_place
    divisor, places = stored(*Array.new(2) { Fumo::Int32.new(LARGE).seq % 4 + 1 })
    divisor[7] = 0
    places[7..8] = 5
    assert_raises(ZeroDivisionError) { 6 / divisor }
    assert_raises(IndexError) { Fumo::Int8.new(5).seq[places] }
  end

  def test_a_failed_inplace_division_changes_nothing
    values = Fumo::Int32.new(LARGE).fill(6)
    assert_raises(ZeroDivisionError) { values.inplace / (with_one_zero * 2) }
    assert_equal [6, 6], values.minmax
  end

  def test_abs_of_the_minimum
    [Fumo::Int8, Fumo::Int64].each do |type|
      assert_raises(Fumo::NArray::ValueError) { (with_one_zero(type) + type::MIN).abs }
      assert_equal type::MAX, (with_one_zero(type) + (type::MIN + 1)).abs.max
    end
  end

  def test_clip_with_crossed_bounds
    assert_raises(Fumo::NArray::OperationError) { Fumo::Int32.zeros(LARGE).clip(1, with_one_zero) }
  end

  def test_index_arrays_out_of_range
    values = Fumo::DFloat.new(10, 2).seq
    [20 - with_one_zero, with_one_zero - 21].each do |positions|
      assert_raises(IndexError) { values[positions] }
      assert_raises(IndexError) { values[positions, 0] = 1 }
      assert_raises(IndexError) { values.at(positions, with_one_zero) }
    end
    assert_raises(IndexError) { values[with_one_zero.sum] }
    assert_raises(RangeError) { values[with_one_zero.sum, true] }
    assert_equal 190, values.sum
  end

  def test_checking_an_index_array_waits_once
    table = stored(Fumo::DFloat.new(LARGE).seq)
    index = stored(Fumo::Int32.cast(table * 0.5))
    picked = nil
    assert_syncs(0..1) { picked = table[index] }
    assert_equal LARGE / 2, picked[-1].to_i
  end

  def test_known_ranges_need_no_flush
    values = stored(Fumo::Int32.new(LARGE).seq)
    assert_flushes(0) do
      values[Fumo::Int32.new(LARGE).seq % 7]
      values / Fumo::Int32.new(LARGE).seq(1)
    end
  end
end
