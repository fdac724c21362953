# frozen_string_literal: true

require_relative "test_helper"

# select, take_along_axis, scatter_add and top_k.
class ChoosingTest < Minitest::Test
  F = Fumo::SFloat
  I = Fumo::Int32

  def skip_stand_in = ENV.fetch("CUDA_STAND_IN", nil) && skip("too many kernels for the stand-in")

  def test_select_broadcasts_and_fuses
    x = stored(F.cast(Array.new(5000) { |i| i % 7 - 3 }))
    result = Fumo.select(x > 0, x, x * 0.5) + 1
    assert_launches(1) { Fumo.eval(result) }
    assert_array x.to_a.map { |v| (v > 0 ? v : v * 0.5) + 1 }, result, F
    assert_array [[1, 2], [9, 9]], Numo::NArray.select(Numo::Bit[[1], [0]], Numo::Int8[1, 2], 9), Numo::Int8
  end

  def test_the_dtype_of_select
    mask = Fumo::Bit[1, 0]
    { [1, 2] => I, [1, 0.5] => Fumo::DFloat, [0.5, Fumo::HFloat[1]] => Fumo::HFloat, [I[1], F[1]] => F,
      [[1, 2], 1i] => Fumo::DComplex, [F[1, 2].sum, 1] => Fumo::DFloat }.each do |choices, type|
      assert_instance_of type, Fumo.select(mask, *choices)
    end
    assert_instance_of F, F.select(true, 1, [2, 3])
    assert_raises(TypeError) { Fumo.select(mask, F[1], "2") }
    assert_raises(TypeError) { Fumo.select(mask, F[1], Fumo::RObject[1]) }
    assert_raises(Fumo::NArray::ShapeError) { Fumo.select(mask, F[1, 2, 3], 0) }
  end

  def test_take_along_axis
    x = F[[10, 30, 20], [60, 40, 50]]
    assert_array [[20, 10], [40, 50]], x.take_along_axis([[2, 0], [1, -1]]), F
    assert_array [[60, 30, 50]], x.take_along_axis(I[[1, 0, 1]], axis: 0)
    skip_stand_in
    assert_array [[10], [50]], x[true, [2, 0]].take_along_axis([[1], [0]], 1)
    assert_array [[20], [50]], x.reverse(1).take_along_axis([[0]])
    assert_equal [2, 0], x.take_along_axis(I.zeros(2, 0)).shape
    x.take_along_axis([[0]]).fill(0)
    assert_equal 10, x.to_a[0][0]
  end

  def test_scatter_add_sums_repeated_places
    random = Random.new(3)
    places = Array.new(3000) { random.rand(-5..4) }
    rows = Array.new(3000) { [random.rand(9), random.rand(9)] }
    expected = Array.new(6) { [1, 1] }
    places.zip(rows) { |place, row| expected[place] = expected[place].zip(row).map(&:sum) }
    (ENV["CUDA_STAND_IN"] ? [I] : [I, F, Fumo::DFloat, Fumo::SComplex]).each do |type|
      table = type.ones(6, 2)
      assert_array expected, table.scatter_add(I.cast(places), type.cast(rows)), type
      assert_array [[1, 1]] * 6, table
    end
  end

  def test_scatter_add_along_lines_and_in_place
    skip_stand_in
    assert_array [[3, 0, 0], [0, 3, 4]], F.zeros(2, 3).scatter_add([[0, 0], [1, 2]], [[1, 2], [3, 4]], axis: 1)
    assert_array [0, 4000], Fumo::HFloat.zeros(2).scatter_add([1] * 4000, 1)
    assert_array [-56], Fumo::Int8[0].scatter_add([0, 0], 100)
    assert_array [1, 2], F[1, 2].scatter_add([], 5)
    table = F.zeros(2, 2)
    table[true, 1].inplace.scatter_add([1, 1], [2, 3])
    assert_array [[0, 0], [0, 5]], table
  end

  def test_scatter_add_gives_the_same_bits_each_time
    skip_stand_in
    places = I.new(LARGE).rand(7)
    values = F.new(LARGE).rand_norm
    assert_equal 1, Array.new(3) { F.zeros(7).scatter_add(places, values).to_binary }.uniq.size
  end

  def test_top_k_keeps_ties_in_order_and_nan_last
    x = F[[1, Float::NAN, 5, 5, -2], [0, 3, 3, 3, 9]]
    assert_equal [[[5, 5, 1], [9, 3, 3]], [[2, 3, 0], [4, 1, 2]]], x.top_k(3).map(&:to_a)
    skip_stand_in
    assert_equal [[[-2, 1], [0, 3]], [[4, 0], [0, 1]]], x.top_k(2, largest: false).map(&:to_a)
    assert_equal [[[1, 3, 5, 5, 9]], [[0, 1, 0, 0, 1]]], x.top_k(1, axis: 0).map(&:to_a)
    assert_equal [[2, 0], [2, 0]], x.top_k(0).map(&:shape)
    assert_equal [[127, 0, -128], [2, 0, 1]], Fumo::Int8[0, -128, 127].top_k(3).map(&:to_a)
    assert_equal [[2**32 - 1, 3], [1, 0]], Fumo::UInt32[3, 2**32 - 1, 0].top_k(2).map(&:to_a)
    assert_equal [[5, 5, 1], [2, 3, 0]], Fumo::DFloat.cast(x[0, true]).top_k(3).map(&:to_a)
    row = Array.new(5000) { |i| i * 7919 % 251 }
    places = row.each_index.min_by(40) { |i| [-row[i], i] }
    [Fumo::UInt8, Fumo::BFloat].each do |type|
      assert_equal [row.values_at(*places), places], type.cast(row).top_k(40).map(&:to_a)
    end
  end

  def test_bad_arguments_raise_at_the_call
    x = F.zeros(2, 3)
    [3, -4].each { |place| assert_raises(IndexError) { x.take_along_axis([[place]]) } }
    assert_raises(IndexError) { x.inplace.scatter_add([0, 2], 1) }
    assert_raises(TypeError) { x.take_along_axis(F[[0]]) }
    assert_raises(TypeError) { x.scatter_add([0.5], 1) }
    assert_raises(Fumo::NArray::DimensionError) { x.take_along_axis([0]) }
    assert_raises(Fumo::NArray::DimensionError) { x.top_k(1, axis: 2) }
    assert_raises(Fumo::NArray::ShapeError) { x.take_along_axis(I.zeros(3, 1)) }
    assert_raises(Fumo::NArray::ShapeError) { x.scatter_add([0, 1], F.ones(2, 2)) }
    assert_raises(Fumo::NArray::ShapeError) { F.zeros(2, 1).scatter_add([[0, 1]], 1) }
    [-1, 4].each { |k| assert_raises(ArgumentError) { x.top_k(k) } }
    assert_array [[0] * 3] * 2, x
  end
end
