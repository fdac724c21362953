# frozen_string_literal: true

require_relative "cuda_helper"

class UserKernelsTest < Minitest::Test
  include CudaTestHelper

  Elementwise = CUDA::ElementwiseKernel
  Reduction = CUDA::ReductionKernel

  def weigh = Elementwise.new("T x, T y", "T z", "z = 10 * x + y // a comment", "weigh")
  def total = Reduction.new("int64 x", "int64 y", "x", "a + b", "y = a", 0, "total")
  def integers(*shape) = Cumo::Int64.cast(Array.new(shape.inject(:*)) { |i| i * 7919 % 1009 }).reshape(*shape)

  def test_broadcasts_and_views_need_one_launch
    needs_gpu
    kernel = weigh
    x = floats(6).reshape(2, 3)
    assert_launches(1) { assert_array [[0, 11, 22], [30, 41, 52]], kernel.call(x, floats(3)), Cumo::SFloat }
    assert_compiles(0) do
      assert_launches(1) { assert_array [[30, 1], [40, 11], [50, 21]], kernel.call(x.reverse(0).transpose, floats(2)) }
    end
    assert_array [12], kernel.call(Numo::SFloat[1], Numo::SFloat[2]), Numo::SFloat
    assert_equal [0, 3], kernel.call(Cumo::SFloat.new(0, 3), floats(3)).shape
  end

  def test_a_thread_may_take_several_points
    needs_gpu
    count = 2**19 + 77
    x = floats(count)
    assert_equal Array.new(count) { |i| 11.0 * i }.pack("f*"), weigh.call(x, x).to_binary
  end

  def test_outputs_may_be_views_of_the_inputs
    needs_gpu
    x = floats(600)
    earlier = x.dup
    assert_same x, weigh.call(x, x, x)
    weigh.call(x[0..-2], earlier[1..-1], x[1..-1])
    assert_array [0, *(1...600).map { |i| 110 * (i - 1) + i }], x
    assert_array Array(0...600), earlier
    y = floats(5)
    weigh.call(y[0..2], y[0..2], y[(0..).step(2)])
    assert_array [0, 1, 11, 3, 22], y
    weigh.call(y[[4, 2]], floats(2), y[[3, 0]])
    assert_array [111, 1, 11, 220, 22], y
  end

  def test_a_plan_is_reused_only_for_arguments_that_lie_alike
    needs_gpu
    kernel = weigh
    [[0, false], [0, true], [1, true], [0, true]].each do |shift, shared|
      x = floats(601)
      out = shared ? x : x.dup
      kernel.call(x[0...600], floats(600), out[shift...(600 + shift)])
      assert_array Array.new(600) { |i| 11 * i }, out[shift...(600 + shift)]
    end
    assert_equal([[1, 11], [2.5, 12.5]], [1, 2.5].map { |y| kernel.call(floats(2), y).to_a })
    assert_array [3, 13], kernel.call(floats(2), Fumo::SFloat[1, 2].sum)
  end

  def test_raw_arguments_numbers_and_several_outputs
    needs_gpu
    kernel = Elementwise.new("raw T x, T step, int8 limit", "T back, bool low", <<~CUDA, "mirror", preamble: <<~START)
      back = twice(x[_ind.size() - 1 - i]) + step;
      if (i >= limit) return;
      low = true;
    CUDA
      __device__ T twice(T value) { return 2 * value; }
    START
    assert_equal [[4.5, 2.5, 0.5], [1, 1, 0]], kernel.call(floats(4), 0.5, 2, size: 3).map(&:to_a)
    assert_raises(RangeError) { kernel.call(floats(4), 0.5, 128, size: 3) }
    assert_raises(TypeError) { kernel.call(floats(4), 0.5, 2.0, size: 3) }
    assert_raises(ArgumentError) { kernel.call(floats(4), 0.5, 2) }
  end

  def test_half_types
    needs_gpu
    kernel = Elementwise.new("float16 x, T y", "T z, float32 exact", "z = exact = float(x) + float(y)", "halves")
    z, exact = kernel.call(0.1, Cumo::BFloat[1, 256])
    assert_array [1.1015625, 256], z, Cumo::BFloat
    assert_array [1.0999755859375, 256.0999755859375], exact
    sum = Reduction.new("T x", "T y", "float(x)", "a + b", "y = a", 0, "sum", reduce_type: "float32")
    assert_array [3000], sum.call(Cumo::HFloat.cast([1] * 3000), keepdims: true), Cumo::HFloat
  end

  def test_half_arithmetic_is_the_toolkits
    needs_real_gpu
    largest = Reduction.new("T x", "T y", "x * T(2)", "__hmax(a, b)", "y = a", -Float::INFINITY, "largest")
    [Cumo::HFloat, Cumo::BFloat].each do |type|
      assert_array [-3, 8], largest.call(type[[-2, -1.5], [4, 1]], axis: 1), type
    end
  end

  def test_a_compile_error_points_at_the_users_own_line
    needs_gpu
    broken = Elementwise.new("T x", "T y", "y = x;\ny += absent;", "broken", preamble: "\n\nint f() { return gone; }")
    message = assert_raises(CUDA::CompileError) { broken.call(floats(1)) }.message
    assert_match(/^operation\(2\): error.*absent.*\n\s*y \+= absent;/, message)
    assert_match(/^preamble\(3\): error/, message)
    broken = Reduction.new("T x", "T y", "x", "a + c", "y = a", 0, "broken")
    assert_match(/^reduce\(1\): error/, assert_raises(CUDA::CompileError) { broken.call(floats(1)) }.message)
  end

  def test_bad_definitions
    [["T", "T y"], ["float x", "T y"], ["T x", "T x"], ["T i", "T y"], ["T _x", "T y"], ["T x;", "T y"]].each do |lists|
      assert_raises(ArgumentError, lists.inspect) { Elementwise.new(*lists, "", "name") }
    end
    assert_raises(ArgumentError) { Elementwise.new("T x", "T y", "", "two words") }
    [["raw T x", "T y"], ["T a", "T y"], ["T x", ""]].each do |lists|
      assert_raises(ArgumentError, lists.inspect) { Reduction.new(*lists, "x", "a", "", 0, "name") }
    end
    assert_raises(ArgumentError) { Reduction.new("T x", "T y", "x", "a", "", 0, "name", reduce_type: "Q") }
  end

  def test_bad_calls_launch_nothing
    needs_gpu
    x = floats(3)
    assert_launches(0) do
      [[x], [x, floats(2)], [x, x, floats(1)]].each { |list| assert_raises(ArgumentError) { weigh.call(*list) } }
      [[x, Cumo::DFloat[1]], [x, "1"], [x, x, 1], [Cumo::DComplex[1], 1]].each do |list|
        assert_raises(TypeError) { weigh.call(*list) }
      end
      assert_raises(ArgumentError) { weigh.call(x, x, size: 3) }
      assert_raises(RuntimeError) { weigh.call(x, x, floats(3).freeze) }
      [2, -3, [0, -2]].each { |axis| assert_raises(ArgumentError) { total.call(integers(2, 2), axis: axis) } }
    end
  end

  def test_reductions_along_each_axis_of_short_long_and_transposed_arrays
    needs_gpu
    kernel = total
    [[1, 1], [3, 5], [300, 7], [33, 600], [2, 20_000], [9000, 3]].each do |shape|
      x = integers(*shape)
      rows = x.to_a
      assert_array rows.map(&:sum), kernel.call(x, axis: -1)
      assert_array [rows.transpose.map(&:sum)], kernel.call(x, axis: 0, keepdims: true)
      assert_array rows.map(&:sum), kernel.call(x.transpose, axis: [0])
      assert_equal [[], rows.flatten.sum], (kernel.call(x).then { |sum| [sum.shape, sum.to_i] })
    end
    assert_array [0, 0], kernel.call(Cumo::Int64.new(2, 0), axis: 1)
  end

  def test_a_long_axis_is_split_over_blocks
    needs_gpu
    x = integers(20_000)
    assert_launches(2) { total.call(x) }
    assert_launches(1) { total.call(x[0...2000]) }
  end

  def test_a_reduction_with_broadcasts_and_outputs_that_are_views
    needs_gpu
    kernel = Reduction.new("T x, T scale", "T least, T root", "x * scale", "a < b ? a : b", "least = a; root = sqrt(a)",
                           Float::INFINITY, "norm")
    x = floats(12, 1).reshape(2, 3, 2)
    kernel.call(x, Cumo::SFloat[[4], [3], [5]], x[0, true, 0], root = floats(3), axis: [0, 2])
    assert_equal [[4, 2, 9, 4, 25, 6], [2, 3, 5]], [x[0, true, true].to_a.flatten, root.to_a]
  end
end
