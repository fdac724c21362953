# frozen_string_literal: true

require_relative "test_helper"

# gemm, and the matrix products of dot that go to a library.
class GemmTest < Minitest::Test
  F = Fumo::SFloat
  TYPES = [Fumo::HFloat, Fumo::BFloat, F, Fumo::DFloat, Fumo::SComplex, Fumo::DComplex].freeze
  ShapeError = Fumo::NArray::ShapeError

  # Small whole numbers, so that every dtype and every order of summation is exact.
  def matrices(type, *shape)
    random = Random.new(shape.sum)
    draw = -> { random.rand(-2..2) }
    values = Array.new(shape.inject(:*)) { type.name.end_with?("Complex") ? Complex(draw.call, draw.call) : draw.call }
    stored(type.cast(values).reshape(*shape))
  end

  def product(a, b)
    columns = b.to_a.transpose
    a.to_a.map { |row| columns.map { |column| row.zip(column).sum { |p, q| p * q } } }
  end

  # A wrong element shows in a product with a vector, which takes far less time than the whole product.
  def assert_product(left, right, result, message = nil)
    apply = ->(matrix, vector) { matrix.to_a.map { |row| row.zip(vector).sum { |p, q| p * q } } }
    probe = Array.new(right.shape[1]) { _1**2 + 1 }
    assert_equal [left.shape[0], right.shape[1]], result.shape
    assert_equal apply[left, apply[right, probe]], apply[result, probe], message
  end

  # The tests of libraries have over 2**21 multiplications, under which a GPU does without one.
  def test_transposed_and_sliced_operands_are_not_copied
    TYPES.each do |type|
      a = matrices(type, 140, 135)
      b = matrices(type, 135, 150)
      lefts = [a[3..132, 1..131], a[0..130, 0..129].transpose]
      lefts.product([b[2..132, 5..136], b[1..132, 0..130].transpose]) do |left, right|
        result = left.dot(right)
        assert_equal [1, result.byte_size], stats_during { Fumo.eval(result) }.values_at(:launches, :bytes_stored)
        assert_instance_of type, result
        assert_product left, right, result, type
      end
    end
  end

  def test_operands_that_a_library_cannot_read_are_copied
    a = matrices(F, 132, 262)[true, (0..).step(2)]
    b = matrices(F, 131, 129).reverse(0)
    assert_product a, b, a.gemm(b)
  end

  def test_batches
    [Fumo::HFloat, F, Fumo::DComplex].product([9, 91]) do |type, size|
      a = matrices(type, 3, size, size + 1)
      b = matrices(type, 3, size + 1, size - 1)
      results = [a.gemm(b), a.dot(b[1, false]), a[2, false].gemm(b)]
      assert_equal [type], results.map(&:class).uniq
      3.times do |i|
        [[i, i], [i, 1], [2, i]].zip(results) do |(left, right), result|
          assert_product a[left, false], b[right, false], result[i, false], type
        end
      end
    end
  end

  def test_a_small_product_on_a_gpu_fuses_with_its_reader
    a = matrices(F, 70, 40)
    b = matrices(F, 40, 90)
    assert_launches(Fumo.backend == :cuda ? 1 : 2) do
      assert_array product(a, b).map { |row| row.map { _1 + 1 } }, a.dot(b) + 1
    end
  end

  def test_batches_broadcast_or_pair_up_as_in_cumo
    a = matrices(F, 2, 1, 9, 10)
    b = matrices(F, 3, 10, 8)
    assert_array a.to_a.map { |(left)| b.to_a.map { |right| product(left, right) } }, a.gemm(b)
    assert_equal [2, 3, 4, 4], F.ones(2, 3, 4, 4).gemm(F.ones(6, 4, 4)).shape
    assert_equal [4, 4], F.ones(4, 4).gemm(F.ones(1, 4, 4)).shape
  end

  def test_alpha_and_beta
    { F => [2, -3], Fumo::HFloat => [0.5, 2], Fumo::DComplex => [1i, 2 - 1i] }.each do |type, (alpha, beta)|
      a, b, c = [[9, 10], [10, 8], [9, 8]].map { |shape| matrices(type, *shape) }
      before = c.to_a
      expected = product(a, b).zip(before).map { |rows| rows.transpose.map { |p, q| alpha * p + beta * q } }
      assert_array expected, a.gemm(b, c, alpha: alpha, beta: beta), type
      assert_array before, c
      target = c.inplace
      assert_same target, a.gemm(b, target, alpha: alpha, beta: beta)
      assert_array expected, c
    end
  end

  def test_what_a_zero_factor_multiplies_is_not_read
    a = matrices(F, 9, 9)
    spoilt = F.new(9, 9).fill(Float::NAN)
    [spoilt, F.new(9, 9)].each { |c| assert_array product(a, a), a.gemm(a, c) }
    assert_array a.to_a, spoilt.gemm(a, a, alpha: 0, beta: 1)
  end

  def test_halves_are_summed_and_scaled_in_single_precision
    assert_equal [6144], Fumo::HFloat.ones(24, 6144).dot(Fumo::HFloat.ones(6144, 24)).to_a.flatten.uniq
    a = Fumo::HFloat.ones(72, 512)
    b = Fumo::HFloat.new(512, 72).fill(256)
    assert_equal([[Float::INFINITY], [16_384]], [a.dot(b), a.gemm(b, alpha: 0.125)].map { |c| c.to_a.flatten.uniq })
  end

  def test_tf32_is_only_used_on_request
    source = <<~RUBY
      fine = Fumo::SFloat.cast([[1 + 2.0**-15] * 256] * 256)
      [Fumo.allow_tf32?, fine.dot(Fumo::SFloat.cast([[1] * 256] * 256)).to_a.flatten.uniq]
    RUBY
    assert_equal [false, [256 + 2.0**-7]], in_child(source)
    allowed, values = in_child(source, env: { "CUMO_ALLOW_TF32" => "1" })
    assert allowed
    # A card from before TF32 ignores the request.
    assert_includes ENV["CUDA_STAND_IN"] ? [[256]] : [[256], [256 + 2.0**-7]], values
  end

  def test_sizes_past_int_never_reach_a_library
    wide = F.ones(2, 2**31).dot(F.ones(2**31, 2))
    assert_equal [2, 2], wide.shape
    skip "needs a real GPU" if Fumo.backend == :cpu || ENV["CUDA_STAND_IN"]
    assert_array [[2**31] * 2] * 2, wide
  end

  def test_bad_arguments_raise_at_the_call
    a = F.ones(2, 3)
    assert_launches(0) do
      [[F.ones(3)], [F.ones(2, 2)], [F.ones(3, 0)], [F.ones(3, 2), F.ones(4)], [F.ones(3, 2), F.ones(2, 3)],
       [F.ones(3, 2), F.ones(2, 2, 2)]].each { |arguments| assert_raises(ShapeError) { a.gemm(*arguments) } }
      assert_raises(ShapeError) { F.ones(2, 3, 3).gemm(F.ones(3, 3, 3)) }
      assert_raises(ArgumentError) { a.gemm(a.transpose, gamma: 1) }
      assert_raises(TypeError) { a.gemm(a.transpose, alpha: "2") }
      refute_respond_to Fumo::Int32[[1]], :gemm
    end
  end

  def test_cumos_linalg
    require "cumo/linalg"
    NAMESPACES.each { |xm| assert_array [[22]], xm::Blas.gemm(xm::SFloat[[1, 2]], [[3], [4]], alpha: 2), xm::SFloat }
  end
end
