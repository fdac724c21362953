# frozen_string_literal: true

require_relative "test_helper"

class HelpersTest < Minitest::Test
  def grid(xm) = xm::Int32[[1, 2, 3], [4, 5, 6]]

  def test_turns_and_flips_are_views
    NAMESPACES.each do |xm|
      assert_array [[3, 6], [2, 5], [1, 4]], grid(xm).rot90
      assert_array [[6, 5, 4], [3, 2, 1]], grid(xm).rot90(2)
      assert_array [[4, 1], [5, 2], [6, 3]], grid(xm).rot90(-1)
      base = grid(xm)
      base.fliplr.flipud[0, 0] = 0
      assert_array [[1, 2, 3], [4, 5, 0]], base
    end
  end

  def test_tile
    NAMESPACES.each do |xm|
      assert_array [[1, 2, 3, 1, 2, 3], [4, 5, 6, 4, 5, 6]], grid(xm).tile(2)
      assert_array [[[1, 0]], [[1, 0]]], xm::Bit[1, 0].tile(2, 1, 1), xm::Bit
      assert_array [2, 1, 2, 1], xm::Int32[1, 2][[1, 0]].tile(2)
      assert_raises(ArgumentError) { grid(xm).tile(0) }
    end
  end

  def test_repeat
    NAMESPACES.each do |xm|
      assert_array [1, 1, 4, 4, 2, 2, 5, 5, 3, 3, 6, 6], grid(xm).transpose.repeat(2)
      assert_array [[1, 2, 3], [1, 2, 3], [4, 5, 6], [4, 5, 6]], grid(xm).repeat(2, axis: 0)
      assert_array [[2, 2, 3], [5, 5, 6]], grid(xm).repeat([0, 2, 1], axis: 1)
      assert_array [1, 1, 6], grid(xm).repeat(xm::UInt8[2, 0, 0, 0, 0, 1])
      assert_equal [0, 3], grid(xm).repeat([0, 0], axis: 0).shape
      [0, 1.5, [1], [1, -1], [1, 0.5]].each { |bad| assert_raises(ArgumentError) { grid(xm).repeat(bad, axis: 0) } }
    end
  end

  def test_triangles_drop_even_a_nan
    NAMESPACES.each do |xm|
      assert_array [[1.0, 2.0], [0.0, 4.0]], xm::DFloat[[1, 2], [Float::NAN, 4]].triu
      assert_array [[0, 0, 0], [4, 0, 0]], grid(xm).tril(-1)
      base = grid(xm)
      base.transpose.triu!
      assert_array [[1, 0, 0], [4, 5, 0]], base
      assert_raises(xm::NArray::ShapeError) { xm::Int32[1].triu }
    end
  end

  def test_matrix_indices
    NAMESPACES.each do |xm|
      assert_array [1, 2, 5], grid(xm).triu_indices(1), xm::Int32
      assert_array [0, 3, 4], xm::NArray.tril_indices(2, 3)
      assert_array [1, 5], grid(xm).diag_indices(1), xm::Int32
      assert_empty xm::NArray.diag_indices(2, 3, -2)
    end
  end

  def test_diag_and_trace
    NAMESPACES.each do |xm|
      assert_array [[0, 0, 0], [1, 0, 0], [0, 2, 0]], xm::Int32[1, 2].diag(-1)
      assert_equal [6, 8], [Integer(grid(xm).trace), Integer(grid(xm).trace(1))]
    end
  end

  def test_products
    NAMESPACES.each do |xm|
      pair = xm::Int32[1, 10]
      assert_array [[1, 2, 3], [10, 20, 30]], pair.outer([1, 2, 3])
      assert_equal [2, 2, 3], grid(xm).outer(grid(xm), axis: 0).shape
      assert_array [[1, 2, 3, 10, 20, 30], [4, 5, 6, 40, 50, 60]], pair.kron(grid(xm))
      assert_array [7, 16], grid(xm).inner([1, 0, 2])
    end
  end

  def test_diff_agrees_with_repeated_differences_even_where_integers_wrap
    random = Random.new(3)
    %i[Int8 UInt8 Int32 UInt64 DFloat].product([0, 1, 2, 5, 12]) do |name, order|
      values = Numo.const_get(name).cast(Array.new(16) { random.rand(100) })
      expected = order.times.inject(values) { |last, _| last[1..] - last[0..-2] }
      assert_same_array expected, values.diff(order), "#{name}, order #{order}"
    end
    assert_array [[3, 3, 3]], grid(Cumo).diff(axis: 0)
    assert_raises(Numo::NArray::ShapeError) { grid(Numo).diff(3) }
  end

  def test_percentile
    NAMESPACES.each do |xm|
      values = xm::DFloat[[4, 1, 3], [2, 10, 0]]
      assert_equal([0.0, 2.5, 10.0], [0, 50, 100].map { |percent| Float(values.percentile(percent)) })
      assert_array [2.0, 1.0], values.percentile(25, axis: 1)
      assert_raises(ArgumentError) { values.percentile(101) }
    end
  end

  def test_cov
    NAMESPACES.each do |xm|
      data = xm::DFloat[[0, 1, 2], [4, 2, 0]]
      assert_array [[1.0, -2.0], [-2.0, 4.0]], data.cov
      assert_array [[1.0, -2.0], [-2.0, 4.0]], data[0, true].cov(data[1, true])
      assert_array [[0.5, -1.0], [-1.0, 2.0]], data.cov(ddof: 0, fweights: [1, 2, 1])
      assert_in_delta 0.8, data.cov(aweights: [0.25, 0.5, 0.25]).to_a[0][0], 1e-15
      [{ ddof: 2 }, { fweights: [1, 0.5, 1] }, { aweights: [1, -1, 1] }, { aweights: [1] }].each do |options|
        assert_raises(ArgumentError) { data.cov(**options) }
      end
    end
  end

  def test_cov_of_one_observation_warns
    assert_output("", /Degrees of freedom/) { assert_predicate Numo::DFloat[[1]].cov[0, 0], :nan? }
  end

  def test_each_over_axis
    assert_equal [[1, 4], [2, 5], [3, 6]], grid(Numo).each_over_axis(-1).map(&:to_a)
    assert_equal [7], Numo::Int32.cast(7).each_over_axis.to_a
    assert_raises(ArgumentError) { grid(Numo).each_over_axis(2) { flunk } }
  end

  def test_conversions
    NAMESPACES.each do |xm|
      assert_equal [2, 2.5, Complex(2.5, 0)], [xm::DFloat[[2.5]].to_i, xm::DFloat[2.5].to_f, xm::DFloat[2.5].to_c]
      assert_raises(TypeError) { grid(xm).to_f }
      assert_array [1, 2, 3], xm::NArray.cast(1..3), xm::Int32
      assert_equal [[1], [1]], [xm::SFloat.asarray(1).shape, xm::NArray.asarray(xm::SFloat.cast(1)).shape]
      assert_array [[7, 7, 7], [7, 7, 7]], grid(xm).new_fill(7), xm::Int32
      assert_array [180.0], xm::DFloat[Math::PI].rad2deg
    end
  end

  def test_parse
    assert_array [[1, 2], [3, 16]], Numo::NArray.parse("1 2; 3 0x10"), Numo::Int32
    assert_array [[[1.5]], [[-2.0]]], Numo::NArray.parse("1.5\n\n-2\n"), Numo::DFloat
    assert_array [[Complex(1, 2), Complex(3, 0)]], Numo::NArray.parse("1+2i, 3", split1d: ",")
    assert_raises(ArgumentError) { Numo::NArray.parse("1 exit") }
  end

  def test_helpers_on_large_arrays_read_nothing
    matrix = stored(Fumo::SFloat.new(400, 300).seq)
    row = matrix[0, true]
    calls = [[:tile, 2, 2], [:repeat, 3], [:triu], [:tril, 2], [:diff, 3], [:kron, [1, 2]], [:rot90], [:append, row],
             [:concatenate, matrix], [:delete, 5, 1], [:insert, 5, 0], [:percentile, 30], [:cov], [:trace]]
    calls.each { |name, *arguments| assert_syncs(0, name) { matrix.public_send(name, *arguments) } }
  end
end
