# frozen_string_literal: true

require_relative "test_helper"

# rand, rand_norm and srand.
class RandomTest < Minitest::Test
  COUNT = 20_000

  def setup = Numo::NArray.srand(11)

  def test_values_follow_the_order_of_the_calls_not_of_the_reads
    forwards = Array.new(2) { Numo::DFloat.new(COUNT).rand.to_a }
    Numo::NArray.srand(11)
    arrays = Array.new(2) { Numo::DFloat.new(COUNT).rand }
    Numo::NArray.srand
    assert_equal forwards, arrays.reverse.map(&:to_a).reverse
    assert_empty forwards.inject(:&)
  end

  def test_small_arrays_continue_the_same_sequence
    draws = { Numo::SFloat => [], Numo::DFloat => [], Numo::Int16 => [-5, 900] }
    [11, 12].each do |seed|
      wholes = draws.to_h do |type, range|
        Numo::NArray.srand(seed)
        [type, type.new(COUNT).rand(*range).to_a]
      end
      Numo::NArray.srand(seed)
      [4, 1, 60, 0, 64, 65, 7, 300, 33, 50].cycle.first(40).zip(draws.cycle).inject(0) do |taken, (size, (type, range))|
        assert_equal wholes[type][taken, size], type.new(size).rand(*range).to_a
        taken + size
      end
    end
  end

  def test_integers_are_even_over_their_range
    counts = Numo::Int8.new(COUNT).rand(-100, 100).to_a.tally
    assert_equal (-100...100).to_a, counts.keys.sort
    assert_operator counts.values.sum { |count| ((count - 100)**2) / 100.0 }, :<, 280, "chi-squared"
  end

  # Scaling or wrapping 64 random bits would favour a third of this range twofold.
  def test_a_huge_range_has_no_favourites
    values = Numo::UInt64.new(COUNT).rand(3 << 62).to_a
    assert_operator values.max, :<, 3 << 62
    [values.map { |value| value % 3 }, values.map { |value| value >> 62 }].each do |thirds|
      thirds.tally.each_value { |count| assert_in_epsilon COUNT / 3.0, count, 0.05 }
    end
  end

  def test_rounding_never_reaches_the_upper_end
    assert_equal [2**24], Numo::SFloat.new(COUNT).rand(2**24, (2**24) + 2).to_a.uniq.map(&:to_i)
  end

  def test_complex_parts_have_their_own_ranges
    array = Numo::DComplex.new(COUNT).rand(1 + 10i, 2 + 30i)
    assert_equal [1, 2, 10, 30], (array.real.minmax + array.imag.minmax).map(&:round)
  end

  def test_normal_values_have_the_right_spread
    complex = Numo::DComplex.new(COUNT).rand_norm(5 + 5i, 2)
    [Numo::SFloat.new(COUNT).rand_norm(5, 2), complex.real, complex.imag].each do |array|
      assert_in_delta 5, array.mean, 0.06
      assert_in_delta 2, array.stddev, 0.05
      assert_in_delta 0.6827, (array - 5).abs.lt(2).mean, 0.015
    end
  end

  def test_a_view_is_filled_and_nothing_else
    array = Numo::Int32.zeros(3, 3)
    array[true, 1].rand(7, 8)
    assert_array [[0, 7, 0]] * 3, array
  end

  def test_bad_arguments
    assert_raises(ArgumentError) { Numo::Int32.new(2).rand }
    assert_raises(ArgumentError) { Numo::Int32.new(2).rand(3, 3) }
    assert_raises(RuntimeError) { Numo::DFloat[1].freeze.rand_norm }
  end
end
