# frozen_string_literal: true

require_relative "test_helper"

class RObjectTest < Minitest::Test
  R = Numo::RObject

  def test_creation
    assert_array [[:a, "b"], [nil, 0]], R[[:a, "b"], [nil]]
    assert_array [[1, 2, :x], [4, 5, 6]], R[[1..2, :x], Numo::Int8[4, 5, 6]]
    assert_array ["a", 2**70], Numo::NArray["a", 2**70], R
    assert_array [Rational(1, 2), 1], R.new(2).seq(Rational(1, 2), Rational(1, 2))
    assert_array [[0, :x], [0, 0]], R.new(2, 2).eye(:x, 1)
    assert_array [2, 4], R.new(2).logseq(1, 1, 2)
    assert(R.new(50).rand(2, 3).to_a.all? { |value| value >= 2 && value < 3 })
  end

  def test_unallocated_and_impossible_arrays
    assert_raises(RuntimeError) { R.new(2).to_a }
    assert_array [nil, nil], R.new(2).allocate
    assert_raises(ArgumentError) { R.cast([].tap { |list| list << list }) }
    assert_raises(RangeError) { R[1..] }
  end

  def test_every_kind_of_subscript_writes_through
    subscripts = [[1, 2], [-1], [true, 0], [0..1, (0..) % 2], [[1, 0], 1], [false, :new], [Numo::Int32[0, 5]],
                  [Numo::Bit[[1, 0, 0], [0, 1, 1]]], [:reverse, 1..]]
    subscripts.each do |subscript|
      objects = R.new(2, 3).seq
      numbers = Numo::Int32.new(2, 3).seq
      assert_equal Array(numbers[*subscript]), Array(objects[*subscript])
      [objects, numbers].each { |array| array[*subscript] = 9 }
      assert_array numbers.to_a, objects
    end
  end

  def test_views_share_and_copies_do_not
    base = R[%i[a b], %i[c d]]
    copies = [base.dup, base.reshape(4), base.transpose.copy]
    base.transpose.reverse(1).diagonal.fill(nil)
    base.flatten.at([0]).store([:z])
    assert_array [[:z, nil], [nil, :d]], base
    assert_equal([%i[a b c d]] * 3, copies.map { |copy| copy.to_a.flatten.sort })
  end

  def test_an_element_can_be_any_object
    array = R.new(2).fill([1, 2])
    array[1] = { a: 1 }
    assert_equal [[1, 2], { a: 1 }], array.to_a
    assert_raises(Numo::NArray::ShapeError) { array[0] = [1, 2] }
    assert_array [1, 0], R[nil, 1].eq(nil)
  end

  def test_overlapping_store_reads_first
    array = R.new(4).seq
    array[1..] = array[0..-2]
    assert_array [0, 0, 1, 2], array
    array.reverse.store(array)
    assert_array [2, 1, 0, 0], array
  end

  def test_frozen_and_reshaped_bases
    base = R[1, 2]
    view = base[0..]
    base.marshal_load(R[5].marshal_dump)
    assert_raises(RuntimeError) { view.to_a }
    view = base.view
    base.freeze
    assert_raises(RuntimeError) { view[0] = 1 }
    assert_raises(RuntimeError) { base.inplace + 1 }
    assert_array [5], base
  end

  def test_operators_broadcast_and_mix_with_other_dtypes
    assert_array [%w[ax ay], %w[bx by]], R[["a"], ["b"]] + R["x", "y"]
    assert_array [2**70 + 1, 5], Numo::Int8[1, 2] + R[2**70, 3], R
    assert_array [Rational(1, 2), 8], 2**R[-1, 3]
    assert_array [8, 27], R[2, 3]**3
    assert_array [Complex(2, 4)], Numo::DComplex[Complex(1, 2)] * R[2]
    assert_array [1.0, 0.5], Numo::DFloat.cast(R[1, Rational(1, 2)])
    assert_equal [[-4, 3], [1, 1]], R[-7, 7].divmod(2).map(&:to_a)
    assert_array [0, 1], R["a", "c"] > "b", Numo::Bit
    assert_raises(Numo::NArray::ShapeError) { R[1, 2] + R[1, 2, 3] }
  end

  def test_arithmetic_on_small_numbers_is_rubys_own
    values = [0, -7, 2**62 - 1, -2**62, 2**40, 2**64, 0.0, -0.0, 1.5, 1e77, 1e-77, Float::INFINITY]
    column = R.cast(values)[true, :new]
    %i[+ - *].each do |name|
      expected = values.map { |left| values.map { |right| left.public_send(name, right).inspect } }
      assert_equal expected, column.public_send(name, values).map(&:inspect).to_a
    end
    { eq: :==, lt: :<, gt: :> }.each do |name, operator|
      expected = values.map { |left| values.map { |right| left.public_send(operator, right) ? 1 : 0 } }
      assert_array expected, column.public_send(name, values)
    end
  end

  def test_an_element_that_frees_its_array_does_no_harm
    array = R.zeros(1000)
    array[0] = Class.new { define_method(:+) { |_| array.free } }.new
    assert_raises(NoMethodError) { array + 1 }
  end

  def test_in_place_operators
    array = R[1, 2]
    assert_predicate array.inplace * 3, :inplace?
    assert_raises(ZeroDivisionError) { array.inplace / [1, 0] }
    assert_array [3, 6], array
  end

  def test_reductions_match_those_of_integers
    numbers = Numo::Int32.cast(Array.new(24) { |i| i * 7 % 5 - 2 }).reshape(2, 3, 4).transpose(1, 0, 2)
    objects = R.cast(numbers)
    %i[sum prod min max ptp mean min_index max_index].product([nil, 0, -1, [0, 2]], [true, false]) do |name, axis, keep|
      expected, actual = [numbers, objects].map { |array| array.public_send(name, axis: axis, keepdims: keep) }
      assert_equal Array(expected), Array(actual), [name, axis, keep].inspect
    end
    %i[argmin argmax cumsum cumprod].product([0, 1, 2]) do |name, axis|
      assert_array numbers.public_send(name, axis: axis).to_a, objects.public_send(name, axis: axis)
    end
    assert_raises(Numo::NArray::ShapeError) { R[].sum }
  end

  def test_products_and_helpers
    assert_array [[Rational(3, 2), 2]], R[[Rational(1, 2), 1]].dot(R[[1, 0], [1, 2]])
    assert_array [7, 17], R[1, 2].poly(1, 4, 2)
    assert_array [%i[a b], [0, :d]], R[%i[a b], %i[c d]].triu
    assert_array %i[a a b b c], R[:a, :b].repeat(2).append([:c])
  end

  def test_a_block_sees_its_own_writes
    array = R[[1, 2], [3, 4]]
    seen = []
    array.each_with_index do |value, row, column|
      seen << [value, row, column]
      array[1, 1] = :last
    end
    assert_equal [[1, 0, 0], [2, 0, 1], [3, 1, 0], [:last, 1, 1]], seen
  end

  def test_results_without_dimensions_follow_the_namespace
    with_compatible_mode(Cumo, enabled: false) do
      assert_equal [[], :b], [Cumo::RObject[1, 2].sum.shape, Cumo::RObject[:a, :b][1].extract_cpu]
    end
    assert_same :b, Fumo::RObject[:a, :b][1]
    assert_same 3, Fumo::RObject[Fumo::Int32[1, 2].sum][0]
  end

  def test_a_large_array
    array = Fumo::RObject.new(LARGE).seq
    array[(0..) % 2] = 0
    assert_equal (LARGE / 2)**2, array.sum
    grid = array[1..].reshape(nil, 3)
    numbers = Fumo::Int64.cast(grid)
    assert_array (numbers.reverse - numbers).to_a, grid.reverse - grid
    assert_array (numbers.transpose * numbers[true, 0]).to_a, grid.transpose * grid[true, 0]
  end
end
