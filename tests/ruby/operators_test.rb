# frozen_string_literal: true

require_relative "test_helper"

# Operators, elementwise methods and NMath: dtypes, in-place marks, and where the namespaces differ.
class OperatorsTest < Minitest::Test
  def test_arrays_meet_in_numos_dtype
    { %i[Bit Int8] => :Int8, %i[UInt16 Int8] => :Int32, %i[Int16 UInt16] => :Int16, %i[UInt64 Int32] => :Int64,
      %i[Int64 SFloat] => :SFloat, %i[DFloat SComplex] => :DComplex, %i[SFloat RObject] => :RObject }
      .each do |names, expected|
      first, second = names.map { |name| Numo.const_get(name) }
      assert_array [2], second[1] + first[1], Numo.const_get(expected)
      assert_same Numo.const_get(expected), first.upcast(second)
    end
  end

  def test_numbers_widen_only_across_kinds
    assert_array [3], Numo::Int8[1] + 2, Numo::Int8
    assert_array [1.5], Numo::Int8[1] + 0.5, Numo::DFloat
    assert_array [-0.5], 0.5 - Numo::SFloat[1], Numo::SFloat
    assert_array [1 + 1i], Numo::SFloat[1] + 1i, Numo::SComplex
    assert_array [1.5], Numo::Int8[1] + Rational(1, 2), Numo::DFloat
    assert_array [2, 3], Numo::Int32[1] + [1, 2.5], Numo::Int32
    assert_raises(TypeError) { Numo::Int32[1] + nil }
    assert_raises(NoMethodError) { Numo::Int32[1] & 0.5 }
  end

  def test_numo_keeps_its_answers_where_cumo_changed_them
    answers = NAMESPACES.map do |xm|
      [(xm::Int32[-7] % 3).to_a, xm::DFloat[-7].divmod(2).map(&:to_a), (xm::Int8[-1] + xm::UInt8[250]).to_a]
    end
    assert_equal [[-1], [[-3.5], [-1]], [-7]], answers[0]
    assert_equal [[[2], [[-4], [1]], [249]]] * 2, answers[1..]
  end

  def test_errors_have_the_receivers_namespace
    NAMESPACES.each do |xm|
      assert_raises(xm::NArray::ShapeError) { xm::Int32[1, 2] + Fumo::Int32[1, 2, 3] }
      assert_raises(xm::NArray::ShapeError) { xm::NMath.hypot([1, 2], [1, 2, 3]) }
    end
  end

  def test_a_constant_power_has_the_bits_of_a_variable_one
    bases = [Numo::DFloat.new(50).seq(0.3, 0.37), Numo::SComplex.new(9).seq(-1.1, 0.3 + 0.1i)]
    bases.product([*-17..17]) do |base, power|
      assert_equal (base**Numo::Int32[power]).to_binary, (base**power).to_binary, "#{base.class} ** #{power}"
    end
    assert_array [0, 0], Numo::UInt8[2, 9]**-2
    assert_array [-4], Numo::DComplex[2i]**2
    assert_array [9], Numo::SFloat[3]**2.0
  end

  def test_the_first_fitting_inplace_operand_takes_the_result
    left = Numo::DFloat[1, 2]
    right = Numo::DFloat[10, 20]
    marked = right.inplace
    assert_same marked, left + marked
    assert_array [11, 22], right
    Numo::NMath.sqrt(left.inplace * left)
    assert_array [1, 2], left
  end

  def test_inplace_is_ignored_where_the_result_does_not_fit
    array = Numo::Int32[1, 2]
    bits = Numo::Bit[1, 1]
    results = [array.inplace + 0.5, array.inplace + Numo::Int32[[1], [2]], array.inplace > 1, array.eq(bits.inplace)]
    assert_equal [[1.5, 2.5], [[2, 3], [3, 4]], [0, 1], [1, 0]], results.map(&:to_a)
    assert_equal [[1, 2], [1, 1]], [array.to_a, bits.to_a]
  end

  def test_equality
    assert_operator Numo::Int32[1, 2], :==, Numo::DFloat[1, 2]
    assert_operator Numo::Int32[1, 2], :==, [1, 2]
    refute_operator Numo::Int32[1, 2], :==, Numo::Int32[[1, 2]]
    refute_operator Numo::DFloat[Float::NAN], :==, Numo::DFloat[Float::NAN]
    large = Numo::Int32.new(LARGE).seq
    refute_operator large, :==, large.clip(nil, LARGE - 2)
  end

  def test_clip_and_extremes_with_nan
    values = Numo::DFloat[-Float::INFINITY, Float::NAN, 5]
    assert_equal "[-Infinity, NaN, 2.0]", values.clip(nil, 2).to_a.inspect
    assert_equal "[0.0, 0.0, 5.0]", Numo::DFloat.maximum(values, 0).to_a.inspect
    assert_equal "[-Infinity, NaN, 0.0]", Numo::DFloat.minimum(0, values, nan: true).to_a.inspect
    assert_array [2, 5, 2_147_483_647], Numo::Int32[1, 5, Numo::Int32::MAX].clip(2, nil)
  end

  def test_parts_of_numbers
    assert_equal "[[-0.5, -0.0, 0.0], [-1.0, -2.0, Infinity]]",
                 Numo::DFloat[-1.5, -2, Float::INFINITY].modf.map(&:to_a).inspect
    assert_equal [[0.75], [4]], Numo::NMath.frexp(Numo::SFloat[12]).map(&:to_a)
    complex = Numo::DComplex[1 + 2i, 3 + 4i]
    complex.imag = [7, 8]
    complex[1..].real = 0
    assert_array [1 + 7i, 8i], complex
  end

  def test_nmath_picks_the_dtype_from_its_arguments
    assert_array [2], Numo::NMath.sqrt(Numo::Int8[4]), Numo::DFloat
    assert_array [5], Numo::NMath.hypot(Numo::SFloat[3], 4), Numo::SFloat
    assert_array [5], Numo::NMath.hypot(Numo::SFloat[3], 4.0), Numo::DFloat
    assert_array [12], Numo::SFloat::Math.ldexp([3], 2), Numo::SFloat
    assert_raises(TypeError) { Numo::NMath.sqrt(Numo::Bit[1]) }
    assert_raises(NoMethodError) { Numo::NMath.erf(Numo::DComplex[1]) }
  end
end
