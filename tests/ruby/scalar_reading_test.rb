# frozen_string_literal: true

require "json"
require "yaml"
require_relative "test_helper"

# A Fumo::Scalar, once read, behaves as the number that it stands for.
class ScalarReadingTest < Minitest::Test
  def scalar(type, value)
    array = type.zeros(LARGE)
    array[0] = value
    array.sum.tap { |sum| assert_instance_of Fumo::Scalar, sum }
  end

  def three = scalar(Fumo::Int32, 3)
  def fraction = scalar(Fumo::DFloat, 6.25)

  def test_printing
    assert_equal ["3", "11", "6.25"], [three.inspect, three.to_s(2), fraction.to_s]
    assert_equal "6.2 003", format("%<fraction>.1f %<three>03d", fraction: fraction, three: three)
    assert_equal '{"a":[3,6.25]}', JSON.generate({ a: [three, fraction] })
    assert_equal [3, 6.25], YAML.safe_load([three, fraction].to_yaml)
  end

  def test_methods_of_each_class_of_number
    calls = [[:round], [:round, 1], [:floor], [:ceil], [:%, 2], [:divmod, 2], [:to_r], [:zero?], [:positive?], [:abs2],
             [:clamp, 0, 4], [:between?, 1, 4], [:finite?], [:rationalize], [:fdiv, 2], [:to_c], [:nonzero?]]
    { three => 3, fraction => 6.25 }.each do |lazy, number|
      calls.each { |call| assert_operator number.public_send(*call), :eql?, lazy.public_send(*call), call.inspect }
    end
    assert_equal [true, 6, [0, 1, 2], false], [three.odd?, three << 1, three.times.to_a, fraction.nan?]
    assert_equal [1.0, 2.0], scalar(Fumo::DComplex, Complex(1, 2)).rect
    assert_equal 6.2, fraction.round(1, half: :even)
    assert_raises(NoMethodError) { fraction.odd? }
  end

  def test_rubys_own_functions_take_it
    assert_equal [2.5, 6.25, 3], [Math.sqrt(fraction), Float(fraction), Integer(three)]
    assert_equal [:d, %i[a b c], [0, 0, 0]], [%i[a b c d][three], %i[a b c d][0...three], Array.new(three, 0)]
    assert_equal [[1, 2, 3], [3, 4]], [(1..three).to_a, (three..4).to_a]
    assert_equal [3, 5, 6.25], [fraction, 5, three].sort
    assert_equal [Rational(7, 2), 9.25], [Rational(1, 2) + three, [three, fraction].sum]
  end

  def test_as_a_hash_key
    assert_equal :found, { 3 => :found }[three]
    assert_equal :found, { three => :found }[three]
    assert_equal 1, [fraction, fraction].uniq.size
    refute_operator three, :eql?, 3.0
  end

  def test_marshal_gives_the_number
    assert_operator [3, 6.25], :eql?, Marshal.load(Marshal.dump([three, fraction]))
  end

  def test_probing_for_a_conversion_reads_nothing
    lazy = fraction
    assert_flushes(0) do
      assert_equal 1, [[lazy]].flatten.size
      assert_respond_to lazy, :nan?
    end
  end
end
