# frozen_string_literal: true

require_relative "test_helper"
require_relative "half_reference"

# HFloat and BFloat.
class HalfTest < Minitest::Test
  H = Fumo::HFloat
  B = Fumo::BFloat
  NAN = Float::NAN
  INF = Float::INFINITY

  def each_half = HalfReference::FORMATS.each_key { |name| yield Fumo.const_get(name), name }
  def rounded(name, values) = values.map { |value| HalfReference.round(name, value) }

  # Tells zeros apart, and takes NaNs as equal.
  def assert_same_floats(expected, actual, message = nil)
    actual = actual.to_a.flatten
    wrong = expected.each_index.find { |i| !expected[i].eql?(actual[i]) && !(expected[i].nan? && actual[i].nan?) }
    assert_equal expected.size, actual.size, message
    assert_nil wrong, -> { "#{message}: element #{wrong} is #{actual[wrong]}, not #{expected[wrong]}" }
  end

  def test_names_and_limits
    NAMESPACES.each do |xm|
      assert_equal [xm::HFloat, xm::BFloat], [xm::Float16, xm::BFloat16]
      [xm::HFloat, xm::BFloat].each do |type|
        assert_empty xm::SFloat.instance_methods - type.instance_methods
        assert_empty xm::SFloat::Math.methods - type::Math.methods
      end
    end
    assert_equal [2, 2.0**-14, 65_504, 2.0**-10], [H::ELEMENT_BYTE_SIZE, H::MIN, H::MAX, H::EPSILON]
    assert_equal [2, 2.0**-126, 255 * 2.0**120, 2.0**-7], [B::ELEMENT_BYTE_SIZE, B::MIN, B::MAX, B::EPSILON]
  end

  def test_promotions
    NAMESPACES.product(%i[HFloat BFloat]) do |xm, name|
      type = xm.const_get(name)
      results = { Bit: name, Int64: name, UInt8: name, HFloat: :SFloat, BFloat: :SFloat, SFloat: :SFloat,
                  DFloat: :DFloat, SComplex: :SComplex, DComplex: :DComplex }.merge(name => name)
      results.each do |other, result|
        assert_instance_of xm.const_get(result), type[1] + xm.const_get(other)[1]
        assert_equal xm.const_get(result), xm.const_get(other).upcast(type)
      end
      assert_equal [type, type, xm::SComplex], [type[1] * 0.5, 2 - type[1], type[1] * 1i].map(&:class)
    end
  end

  def test_every_bit_pattern_widens_exactly_and_comes_back
    each_half do |type, name|
      halves = type.from_binary([*0..0xFFFF].pack("S*"))
      expected = (0..0xFFFF).map { |pattern| HalfReference.decode(name, pattern) }
      singles = stored(Fumo::SFloat.cast(halves))
      [halves, singles, type.cast(singles)].each { |array| assert_same_floats expected, array, name }
    end
  end

  # Ties of every size, and their nearest neighbours at a precision of `bits`.
  def near_ties(name, bits)
    last = name == :HFloat ? 0x7BFF : 0x7F7F
    ties = [*0.step(last - 1, 97), last - 1].map do |at|
      (HalfReference.decode(name, at) + HalfReference.decode(name, at + 1)) / 2
    end
    ties << (ties.last + HalfReference.decode(name, last) - HalfReference.decode(name, last - 1))
    ties.product([1, -1, 1 + 2.0**(1 - bits), -1 + 2.0**(1 - bits)]).map do |a, b|
      a * b
    end + [0.0, -0.0, 1e300, 1e-300, -INF, NAN]
  end

  def test_singles_and_doubles_are_rounded_once
    each_half do |type, name|
      singles = Fumo::SFloat.cast(near_ties(name, 24).pack("f*").unpack("f*"))
      assert_same_floats rounded(name, singles.to_a), type.cast(singles), name
      doubles = near_ties(name, 53)
      assert_same_floats rounded(name, doubles), type.cast(Fumo::DFloat.cast(doubles)), name
      assert_same_floats rounded(name, doubles), type.cast(doubles), name
    end
  end

  def test_a_chain_is_one_launch_that_rounds_at_each_step
    each_half do |type, name|
      random = Random.new(1)
      a, b = Array.new(2) { rounded(name, Array.new(5000) { Math.ldexp(random.rand - 0.5, random.rand(-14..10)) }) }
      x, y = stored(type.cast(a), type.cast(b))
      result = (x * y + x) / (Fumo::NMath.sqrt(y.abs) - 0.1)
      assert_launches(1) { Fumo.eval(result) }
      round = ->(value) { HalfReference.round(name, value) }
      expected = a.zip(b).map { |p, q| round[round[round[p * q] + p] / round[round[Math.sqrt(q.abs)] - round[0.1]]] }
      assert_same_floats expected, result, name
    end
  end

  def test_sums_are_kept_in_single_precision
    assert_equal [40_000, 39_936], [H.ones(40_000).sum.to_f, B.ones(40_000).sum.to_f]
    assert_equal 4000, H.ones(4000).cumsum.to_a.last
  end

  def test_products_are_rounded_at_each_step
    assert_array [300, INF, INF], H[300, 300, 0.001].cumprod
    factors = [1.1, 0.7, 3.3, 1.9, 0.3, 5.7]
    running = 1
    expected = rounded(:BFloat, factors).map { |factor| running = HalfReference.round(:BFloat, running * factor) }
    assert_array expected, B.cast(factors).cumprod, B
  end

  def test_text_and_bytes
    assert_equal "Fumo::HFloat#shape=[2]\n[0.0999756, -Inf]".downcase, H[0.1, -1e5].inspect.downcase
    assert_equal [0x3C00, 0xC000].pack("S*"), H[1, -2].to_binary.b
    assert_equal [0x3F80, 0xC000].pack("S*"), B[1, -2].to_binary.b
    each_half { |type, _| assert_same_array type[[1.5], [-3]], Marshal.load(Marshal.dump(type[[1.5], [-3]])) }
  end

  # The rest take many kernels, each of which the stand-in would have to build.
  def skip_stand_in = ENV.fetch("CUDA_STAND_IN", nil) && skip("too many kernels for the stand-in")

  def test_integers_are_rounded_once
    skip_stand_in
    integers = [2049, 2051, 65_519, 65_520, -257, 2**30 + 2**22 + 1, -(2**30 + 2**22)]
    each_half do |type, name|
      assert_same_floats rounded(name, integers), type.cast(Fumo::Int32.cast(integers))
      assert_array [2, -7, 0], Fumo::Int16.cast(type[2.5, -7.75, 0.5])
    end
  end

  def test_moments_and_sums_of_products_overflow_only_if_their_result_does
    skip_stand_in
    wide = H[2000, -2000, 1000, -1000]
    assert_equal([0, INF, 1826, 1581], %i[mean var stddev rms].map { |name| wide.public_send(name).to_f })
    assert_equal 60_000, H[60_000, 60_000].mean.to_f
    assert_equal [1, 1], [H[300, 300, 1].mulsum(H[300, -300, 1]).to_f,
                          H[300, 300, 1, NAN].mulsum(H[300, -300, 1, 1], nan: true).to_f]
    assert_equal 60_000, H[60_000, 60_000].median.to_f
    assert_equal [INF, 2.0**-16], [H[300, 300, 0.001].prod.to_f, (H[256]**-2)[0].to_f]
  end

  ROUNDED_ONCE = [
    *%i[-@ abs sign square reciprocal floor ceil round trunc rint isnan isinf isfinite signbit sort sort_index argsort
        min max argmin argmax min_index max_index median ptp transpose].map(&:to_proc),
    *%i[exp log tanh sin erf cbrt expm1 gelu silu].map { |name| ->(x) { Fumo::NMath.public_send(name, x) } },
    ->(x) { x % 0.75 }, ->(x) { x**x.reverse }, ->(x) { x**3 }, ->(x) { x.clip(-1, 2) }, ->(x) { x.modf.first },
    ->(x) { x.copysign(x.reverse) }, ->(x) { x >= 0.5 }, ->(x) { x[x.lt(1).where] }, ->(x) { x[0..3].mean(axis: 0) },
    ->(x) { x.class::Math.ldexp(x, 3) }, ->(x) { x.class::Math.frexp(x).first }, ->(x) { x.class.maximum(x, 1) },
    ->(x) { x[0..3].cumsum }, ->(x) { x.dup.tap { |copy| copy[x > 1] = 7 } }, ->(x) { Fumo::SComplex.cast(x).real }
  ].freeze

  def test_methods_give_the_rounded_answer_of_single_precision
    skip_stand_in
    each_half do |type, name|
      halves = type[2.5, -0.3, 0.5, 100.25, -0.0, NAN, 3e-6, -INF, -7]
      singles = Fumo::SFloat.cast(halves.to_a)
      ROUNDED_ONCE.each_with_index do |function, i|
        expected, actual = [singles, halves].map { |x| Fumo::DFloat.cast(function.call(x)).to_a.flatten }
        assert_same_floats rounded(name, expected), actual, "function #{i} of #{name}"
      end
    end
  end

  def test_nearly_eq_uses_the_epsilon_of_the_dtype
    skip_stand_in
    each_half { |type, _| assert_array [1, 0], type[1 + 4 * type::EPSILON, 1 + 5 * type::EPSILON].nearly_eq(1) }
  end

  def test_random_numbers_stay_below_their_limit
    skip_stand_in
    each_half do |type, _|
      [[0, 1], [-2, -1], [-1, 0]].each do |low, high|
        values = type.new(20_000).rand(low, high).to_a
        assert(values.all?(low...high))
        assert_in_delta (low + high) / 2.0, values.sum / values.size, 0.02
      end
      normal = type.new(20_000).rand_norm(1, 2)
      [[1, normal.mean], [2, normal.stddev]].each { |expected, moment| assert_in_delta expected, moment.to_f, 0.1 }
    end
  end
end
