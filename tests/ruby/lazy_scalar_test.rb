# frozen_string_literal: true

require_relative "test_helper"

# A Fumo::Scalar acts as the number would, and is computed no sooner than it has to be.
class LazyScalarTest < Minitest::Test
  def setup
    @values = stored(Fumo::SFloat.new(LARGE).seq(0.1))
  end

  # The same value, once pending and once at hand.
  def both(type, value)
    [(type.new(LARGE).seq * 0).fill(value).then do |a|
       (a + (type.new(LARGE).seq * 0)).max
     end, type[value][0]]
  end

  def test_float_arithmetic_stays_pending_and_is_done_in_double
    least = @values.min
    result = nil
    assert_flushes(0) { result = (-(((3 * least) - 0.25) / (least + @values.argmax))).abs**2 }
    tenth = [0.1].pack("f").unpack1("f")
    assert_instance_of Fumo::Scalar, result
    assert_equal (((3 * tenth) - 0.25) / (tenth + (LARGE - 1)))**2, result.extract_cpu
  end

  def test_integer_arithmetic_is_rubys
    both(Fumo::Int64, -7).each do |scalar|
      assert_equal [-4, -7 * (2**70), 3], [scalar / 2, scalar * (2**70), 10 + scalar]
      assert_raises(ZeroDivisionError) { scalar / 0 }
    end
  end

  def test_comparisons_take_the_right_branch
    both(Fumo::DFloat, 2.5).each do |scalar|
      assert_equal [true, false, true, -1], [scalar > 2, scalar >= 3, scalar == Rational(5, 2), scalar <=> 3]
      assert_equal [1, 2.5, 4], [4, scalar, 1].sort
    end
    both(Fumo::Int64, (2**53) + 1).each { |scalar| assert_operator scalar, :>, 2.0**53 }
  end

  def test_as_an_operand_it_upcasts_as_the_number_does
    both(Fumo::DFloat, 0.5).each do |scalar|
      assert_array [1], Fumo::SFloat[2] * scalar, Fumo::SFloat
      assert_array [-1.5], scalar - Fumo::Int8[2], Fumo::DFloat
    end
    both(Fumo::Int64, 300).each { |scalar| assert_array [45], Fumo::Int8[1] + scalar, Fumo::Int8 }
    both(Fumo::Int64, 2**40).each { |scalar| assert_raises(RangeError) { Fumo::Int8[1] + scalar } }
    both(Fumo::DFloat, 1e300).each { |scalar| assert_raises(RangeError) { Fumo::Int32[1].fill(scalar) } }
  end

  def test_operands_and_indices_stay_pending
    table = stored(Fumo::Int32.new(LARGE, 2).seq)
    row = nil
    assert_flushes(0) do
      row = table[@values.argmax, true]
      (@values / @values.sum).fill(@values[@values.argmin])
    end
    assert_array [(2 * LARGE) - 2, (2 * LARGE) - 1], row
    assert_predicate row, :contiguous?
    table[@values.argmin, 1] = @values.argmax
    assert_array [0, LARGE - 1], table[0, true]
  end

  def test_it_is_accepted_wherever_an_integer_is
    both(Fumo::Int32, 1).each do |one|
      grid = Fumo::Int32.new(one, 2).seq(one)
      assert_equal [[3], [2, 1], [[1], [2]]],
                   [grid.sum(axis: one).to_a, grid.reshape(2, one).shape, grid.transpose(one, 0).to_a]
      assert_array [1, 2], Fumo::NArray[one, 2], Fumo::Int32
    end
  end

  def test_it_keeps_its_value_when_the_array_changes
    pending = @values + 1
    scalars = [pending[0], pending.min]
    cast = Fumo::SFloat.cast(scalars.last)
    [pending, @values, cast].each { |array| array.fill(0) }
    scalars.each { |scalar| assert_in_delta 1.1, scalar.to_f }
  end

  def test_walking_over_a_pending_array_computes_it_once
    doubled = Fumo::Int32.new(LARGE).seq * 2
    total = 0
    assert_flushes(0..20) { 500.times { |i| total += doubled[i].to_i } }
    assert_equal 499 * 500, total
  end
end
