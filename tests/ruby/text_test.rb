# frozen_string_literal: true

require_relative "test_helper"

class TextTest < Minitest::Test
  def with_limits(rows, columns)
    before = [Numo::NArray.inspect_rows, Numo::NArray.inspect_cols]
    Numo::NArray.inspect_rows = rows
    Numo::DFloat.inspect_cols = columns
    yield
  ensure
    Numo::NArray.inspect_rows, Numo::NArray.inspect_cols = before
  end

  def body(array) = array.inspect.split("\n", 2).last

  def test_headings
    assert_equal "Cumo::Int8(view)#shape=[1]\n[2]", Cumo::Int8[1, 2][1..].inspect
    assert_equal "Fumo::SFloat#shape=[2,3](empty)", Fumo::SFloat.new(2, 3).inspect
    assert_equal "Numo::Bit#shape=[0](empty)", Numo::Bit[].inspect
    assert_equal "Numo::Int8(view)#shape=[0][]", Numo::Int8[1, 2][1...1].inspect
    assert_equal "Numo::DFloat#shape=[]\n0.5", Numo::DFloat.cast(0.5).inspect
  end

  def test_brackets_and_indentation
    assert_equal "[[[0, 1], \n  [2, 3]], \n [[4, 5], \n  [6, 7]]]", body(Numo::Int32.new(2, 2, 2).seq)
    assert_equal "[[[0]], \n [[1]]]", body(Numo::Int32.new(2, 1, 1).seq)
  end

  def test_numbers_print_as_in_c
    assert_equal "[1e+06, 0.0001, -0, inf, -inf, nan]",
                 body(Numo::DFloat[1e6, 1e-4, -0.0, Float::INFINITY, -Float::INFINITY, Float::NAN])
    assert_equal "[1+2i, 0-0.5i]", body(Numo::SComplex[Complex(1, 2), Complex(0, -0.5)])
    assert_equal "[18446744073709551615]", body(Numo::UInt64[2**64 - 1])
  end

  def test_limits
    with_limits(2, 20) do
      assert_equal "[[0, 1, 2, 3, ...], \n [12, 13, 14, ...], \n ...", body(Numo::Int32.new(3, 12).seq)
      assert_equal [20, 80], [Cumo::NArray.inspect_rows, Cumo::NArray.inspect_cols]
    end
    with_limits(nil, nil) { refute_includes Numo::Int32.new(30, 50).seq.inspect, "..." }
    assert_raises(TypeError) { Numo::NArray.inspect_rows = "3" }
  end

  def test_inspecting_a_large_array_reads_once
    array = stored(Fumo::Int32.new(3, 7, 10_000).seq)
    text = nil
    assert_syncs(0..1) { text = array.inspect }
    assert_equal 22, text.lines.size
    assert_match(/^  \[190000, 190001, .*, \.\.\.\], \n \.\.\.\z/, text)
  end

  def test_format
    NAMESPACES.each do |xm|
      values = xm::DFloat[[1, 2.5], [3, 4]].transpose
      assert_array [%w[1 3], %w[2.5 4]], values.format, xm::RObject
      assert_equal [%w[1.00 3.00], %w[2.50 4.00]], values.format_to_a("%.2f")
      assert_equal ["1"], xm::Bit.cast(1).format_to_a
      assert_raises(RuntimeError) { xm::DFloat.new(2).format }
    end
  end

  def test_debug_info
    assert_output(/\ANumo::Int8:\n.*size   = 6\n  ndim   = 2\n  shape  = \[ 2 3 \]/m) do
      assert_nil Numo::Int8.zeros(2, 3).debug_info
    end
  end
end
