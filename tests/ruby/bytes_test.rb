# frozen_string_literal: true

require_relative "test_helper"

# Binary strings and byte order.
class BytesTest < Minitest::Test
  def test_views_give_their_elements_in_row_major_order
    assert_equal [0, 2, 1, 3], Numo::Int16.new(2, 2).seq.transpose.to_binary.unpack("s*")
    assert_array [[1.5], [2.5]], Numo::DFloat.from_binary([1.5, 2.5, 9].pack("d*"), [2, 1])
  end

  def test_bits_are_packed_lowest_first
    random = Random.new(1)
    [1, 8, 13, 9001].each do |length|
      bits = Array.new(length) { random.rand(2) }
      packed = [bits.join].pack("b*")
      assert_equal packed.bytes, Numo::Bit.cast(bits).to_binary.bytes
      assert_array bits, Numo::Bit.from_binary(packed, length)
    end
  end

  def test_the_string_is_copied
    string = "abcd".b
    array = Numo::UInt8.from_binary(string)
    string.setbyte(0, 0)
    assert_equal 97, array[0]
  end

  def test_store_binary_writes_through_a_view
    array = Cumo::UInt8.zeros(4)
    assert_equal 2, array[2..].store_binary("xab", 1)
    assert_array [0, 0, 97, 98], array
    assert_raises(ArgumentError) { array.reverse.store_binary("abcd") }
    assert_raises(ArgumentError) { Cumo::Bit.zeros(16)[3..10].store_binary("a") }
  end

  def test_strings_that_do_not_fit_are_refused
    assert_raises(ArgumentError) { Numo::Int32.from_binary("abc") }
    assert_raises(ArgumentError) { Numo::Int32.from_binary("abcd", [2]) }
    assert_raises(RangeError) { Numo::Int32.from_binary("abcd", [2**62, 4]) }
    assert_raises(ArgumentError) { Numo::Int32.new(1).store_binary("abcd", 1) }
    assert_raises(ArgumentError) { Numo::Int32.new(1).store_binary("abcd", -1) }
    assert_raises(TypeError) { Numo::Int32.from_binary(4) }
  end

  def test_swapping_reverses_each_element
    %i[Int8 UInt16 SFloat Int64 SComplex].each do |name|
      array = Numo.const_get(name).new(3).seq(1, 3)
      swapped = array.to_network
      assert_equal array.to_binary.bytes.each_slice(array.class::ELEMENT_BYTE_SIZE).flat_map(&:reverse),
                   swapped.to_binary.bytes
      assert_equal [true, true, false], [swapped, swapped[1..], swapped.to_host].map(&:byte_swapped?)
      assert_same_array array, swapped.to_host
    end
  end
end
