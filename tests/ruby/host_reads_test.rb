# frozen_string_literal: true

require_relative "test_helper"

class HostReadsTest < Minitest::Test
  def test_counts_are_integers_in_either_mode
    [Cumo, Fumo].product([true, false]) do |xm, enabled|
      with_compatible_mode(xm, enabled: enabled) do
        bits = xm::Bit[[1, 0, 1], [1, 1, 1]]
        counts = [bits.count_true_cpu, bits.count_1_cpu, bits.count_cpu, bits.count_false_cpu, bits.count_0_cpu]
        assert_equal [[5, 5, 5, 1, 1], [Integer]], [counts, counts.map(&:class).uniq]
        assert_array [2, 3], bits.count_true_cpu(axis: 1)
      end
    end
  end

  def test_zero_dimensional_results_convert_and_print
    with_compatible_mode(Cumo, enabled: false) do
      total = Cumo::SFloat[1.5, 2].sum
      assert_equal [3.5, 3, Complex(3.5, 0)], [Float(total), Integer(total), total.to_c]
      assert_equal "Cumo::SFloat#shape=[]\n3.5", total.inspect
      assert_operator total, :==, 3.5
      assert_array [1, 1, 1, 2, 2, 2], (Cumo::Int32[1, 2].then { |pair| pair.repeat(pair.sum) })
    end
  end

  def test_round_trip_through_numo
    [Cumo, Fumo].product(ALL_TYPES) do |xm, name|
      original = xm.const_get(name)[[1, 0, 1], [0, 0, 1]].transpose
      numo = original.to_numo
      assert_array original.to_a, numo, Numo.const_get(name)
      assert_same_array original, xm::NArray.from_numo(numo)
    end
  end

  def test_transfers_are_copies_and_keep_odd_shapes
    source = Numo::Int16[1, 2]
    copy = Cumo::SFloat.from_numo(source)
    source[0] = 9
    assert_array [1.0, 2.0], copy, Cumo::SFloat
    assert_equal [0, 3], Cumo::DFloat.new(0, 3).to_numo.shape
    assert_same_array Numo::DFloat.cast(2), Cumo::DFloat.cast(2).to_numo
    assert_raises(TypeError) { Cumo::NArray.from_numo([1, 2]) }
    assert_array [1.0, 2.0], Cumo::NArray.to_numo(copy), Numo::SFloat
    assert_raises(TypeError) { Cumo::NArray.to_numo([1, 2]) }
    assert_array [1, 2], Fumo::NArray.cast(Numo::Int8[1, 2]), Fumo::Int8
  end
end
