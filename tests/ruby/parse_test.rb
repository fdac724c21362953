# frozen_string_literal: true

require_relative "test_helper"

class ParseTest < Minitest::Test
  TABLE = [[1.5, -2.0], [1234.5, 4.0]].freeze

  def parse(text, **options) = Fumo::NArray.parse(text, **options).to_a

  def assert_fails(pattern, text, type = Fumo::DFloat, error: ArgumentError)
    assert_match pattern, assert_raises(error, text) { type.parse(text) }.message
  end

  def test_tables_as_they_are_typed_and_saved
    ["1.5 -2; 1234.5 4", "1.5,-2\r\n1234.5,4\r\n", "1.5, -2,\r1234.5, 4,", "\uFEFF1.5\t-2\n1,234.5\t4\n\n",
     "1,5;-2\n1.234,5;4\n;\n", "1,5\t−2\n1\u202F234,5\t4", "\"1.5\",\"-2\"\n\"1,234.5\",\"4\"", "1.5;-2\n1'234.5;4",
     "# x y\n1.5 -2. # first\n# more\n1.2345D3 +04", ",1.5,-2\n,,\n,1234.5,4", "1.5\t\t-2\n1 234.5\t\t4",
     "```csv\n1.5,-2\n1234.5,4\n```\n",
     "１．５\u3000－２\n1_234.5\u00A04", "1.5 -2\n1234.5 4".encode("UTF-16"), "\uFEFF.15e1 -2\n1234.5 4".b].each do |text|
      assert_equal TABLE, parse(text), text.inspect
    end
  end

  def test_lists_as_programs_print_them
    ["[[1.5, -2], [1234.5, 4]]", "[[ 1.5 -2. ]\n [1234.5  4. ]]", "[1.5 -2; 1234.5 4]", "[1.5, -2],\n[1234.5, 4]\n",
     "array([[1.5, -2. ],\n       [1234.5, 4. ]], dtype=float32)", Fumo::DFloat.cast(TABLE).inspect].each do |text|
      assert_equal TABLE, parse(text), text
    end
    assert_equal [1, 234, 5], parse("[1,234,\n 5]")
    assert_equal [[[1], [2]]], parse("[[[1], [2]]]")
    assert_equal [Complex(1, 2), Complex(3, -0.5)], parse("[1.+2.j  3. -0.5j]")
  end

  def test_options
    assert_equal TABLE, parse("Title\n\na b\n1,5 -2\n\n1.234,5 4", skip: 3, decimal: ",", split3d: nil)
    assert_equal [[1234]], parse("1,234", split1d: " ", decimal: ".")
    assert_equal [[1, 234]], parse("1,234", split1d: ",")
    assert_equal [[[1, 2], [3, 4]], [[5, 6], [7, 8]]], parse("1 2; 3 4\n\n5 6; 7 8")
    assert_equal [[[1, 2]], [[3, 4]]], parse("1|2&3|4", split1d: "|", split3d: "&")
  end

  def test_words_and_types
    assert_array [[7, 8, 10, 31, 100]], Fumo::NArray.parse("007 08 010 0x1f 100"), Fumo::Int32
    assert_array [[1, 0, 0]], Fumo::NArray.parse("TRUE false nil"), Fumo::Bit
    assert_array [[2**63 + 1, 1000]], Fumo::UInt64.parse("9223372036854775809 1e3")
    assert_equal "[[NaN, Infinity, -Infinity, -0.0]]", parse("NaN inf -Infinity -0.").to_s
    assert_equal [[2i, 1 - 1i, Complex(0.01, -20), 3 - 4i]], parse("2i 1-i (1e-2-2e+1j) (3+-4j)")
    assert_empty parse(" \n")
  end

  def test_what_is_ambiguous_or_wrong_names_the_line_and_the_cause
    {
      "1 2\n3 4\n5" => /line 3: 1 values, but line 1 has 2/, "1 2\n\n\n 3 4x" => /line 4: "4x" is not a number/,
      "Sales\nx,y\n1,2" => /line 1: "Sales" .* skip: 2/, "1,2,3\n4,,6" => /line 2: a value is missing/,
      "n/a,2,3\n4,5,6" => /line 1: "n.a" marks a missing/,
      "1\n#N/A" => /line 2: .*missing value/, "1 2\n3 4%" => /line 2: "4%" has a unit/,
      "12\n1,234.5" => /line 2: "1,234.5" is ambiguous/, "1;2\n3;1,234" => /line 2: "1,234" is ambiguous/,
      "1,5 2,5" => /line 1: "5 2" is more than one number/, "1.5;2.5\n3,5;4" => /line 2: "3,5" .* decimal mark/,
      "1\n2\n\n3" => /line 4: .*split3d: nil/, "[[1, 2],\n [3]]" => /line 2: a list of 1/,
      "[[1],\n 2]" => /line 2: "2" stands where a list/, "[1, 2, ..., 9]" => /not printed/,
      "[[1]\n" => /line 1: .*never closed/, "1 `id`" => /not a number/, "3/4" => /not a number/,
      "1\n\xFF" => /line 2/, "1\0 \0" => /UTF-16/
    }.each { |text, message| assert_fails(message, text) }
  end

  def test_a_value_that_the_type_cannot_hold
    assert_fails(/line 2: 300 does not fit Fumo::UInt8/, "1\n300", Fumo::UInt8, error: RangeError)
    assert_fails(/1.5 does not fit/, "1.5", Fumo::Int32, error: RangeError)
    assert_fails(/nan does not fit/, "nan", Fumo::Int32, error: RangeError)
    assert_fails(/2i does not fit/, "2i", error: RangeError)
  end

  def test_numo_and_cumo_keep_their_own_grammar
    [Numo, Cumo].each do |xm|
      assert_array [[8, 2], [3, 0]], xm::NArray.parse("010 2\n3")
      assert_fails(/"TRUE" on line 4/, "1 2\n\n3 4;\n5 TRUE", xm::DFloat)
    end
  end
end
