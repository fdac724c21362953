# frozen_string_literal: true

require_relative "test_helper"

# mulsum, dot and poly.
class ProductsTest < Minitest::Test
  def matrix = Numo::DFloat[[1, 2], [3, 4]]

  def test_mulsum_broadcasts_and_upcasts
    assert_array [2.5, 5.5], Numo::Int32[[1, 2], [3, 4]].mulsum(Numo::SFloat[0.5, 1], axis: 1), Numo::SFloat
    assert_array [[4, 12]], Numo::Int8[1, 2].mulsum(matrix, axis: 0, keepdims: true), Numo::DFloat
    assert_equal(-112, Numo::Int8[100, 100].mulsum(Numo::Int8[2, 2]))
  end

  def test_mulsum_skips_a_pair_with_nan_when_asked
    assert_equal 6, Numo::DFloat[Float::NAN, 2, Float::INFINITY].mulsum(Numo::DFloat[1, 3, Float::NAN], nan: true)
  end

  def test_dot_of_vectors_and_matrices
    vector = Numo::DFloat[1, 10]
    assert_equal 101, vector.dot(vector)
    assert_array [21, 43], matrix.dot(vector)
    assert_array [31, 42], vector.dot(matrix)
    assert_array [[5, 11], [11, 25]], matrix.dot(matrix.transpose)
    assert_equal(-1, Numo::DComplex[1i].dot(Numo::DComplex[1i]))
  end

  def test_dot_broadcasts_stacks_and_lengths_of_one
    stack = Numo::DFloat[[[1, 0], [0, 1]], [[0, 1], [1, 0]]]
    assert_array [[[1, 2], [3, 4]], [[2, 1], [4, 3]]], matrix.dot(stack)
    assert_array [[1, 10], [10, 1]], Numo::DFloat[1, 10].dot(stack)
    assert_array [[4, 6], [8, 12]], Numo::DFloat[[1], [2]].dot(matrix)
    assert_array [6, 14], matrix.dot(2)
  end

  def test_dot_of_large_matrices_agrees_with_integers
    a = (Numo::Int32.new(60, 70).seq % 7) - 3
    b = (Numo::Int32.new(50, 70).seq % 5).transpose
    expected = a.to_a.map { |row| b.to_a.transpose.map { |column| row.zip(column).sum { |x, y| x * y } } }
    [Numo::Int32, Numo::SFloat, Numo::DComplex].each { |type| assert_array expected, type.cast(a).dot(b), type }
  end

  def test_poly
    assert_array [6, 17], Numo::Int32[1, 2].poly(1, 2, 3)
    assert_array [[2, 3], [3, 5]], Numo::DFloat[1, 2].poly(1, Numo::DFloat[[1], [2]])
    assert_array [7, 7], Numo::DFloat[1, 2].poly(7)
  end

  def test_shapes_that_do_not_match
    assert_raises(Numo::NArray::ShapeError) { matrix.dot(Numo::DFloat[1, 2, 3]) }
    assert_raises(Numo::NArray::ShapeError) { matrix.mulsum(Numo::DFloat[1, 2, 3]) }
    assert_raises(Numo::NArray::ShapeError) { matrix.dot(Numo::DFloat[]) }
  end
end
