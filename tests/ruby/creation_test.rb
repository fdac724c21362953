# frozen_string_literal: true

require_relative "test_helper"

# Classes, constants, and the ways to make and copy an array.
class CreationTest < Minitest::Test
  def test_every_namespace_has_its_own_classes
    NAMESPACES.product(ALL_TYPES) do |xm, name|
      assert_equal ["#{xm}::#{name}", xm::NArray], [xm.const_get(name).name, xm.const_get(name).superclass]
    end
    assert_same Fumo::SFloat, Fumo::Float32
    assert_raises(TypeError) { Numo::NArray.new(2) }
  end

  def test_constants_describe_the_dtype
    assert_equal [-32_768, 32_767, 2], [Numo::Int16::MIN, Numo::Int16::MAX, Numo::Int16::ELEMENT_BYTE_SIZE]
    assert_equal (2**64) - 1, Numo::UInt64::MAX
    assert_equal [Float::EPSILON, Float::MIN, 128],
                 [Numo::DComplex::EPSILON, Numo::DComplex::MIN, Numo::DComplex::ELEMENT_BIT_SIZE]
    assert_equal Rational(1, 8), Numo::Bit::ELEMENT_BYTE_SIZE
  end

  def test_nested_arrays_are_padded_with_zeros
    assert_array [[1, 2, 3], [4, 0, 0], [5, 0, 0]], Numo::Int32[[1, 2, 3], [4], 5]
    assert_array [1, 2, 3, 9, 0, 5, 10], Numo::Int32[1..3, 9, (0..10).step(5)]
    assert_array [[7, 0], [0, 0]], Numo::Int32.ones(2, 2).store([7])
    assert_predicate Numo::DFloat[1, nil][1], :nan?
  end

  def test_arrays_nest_inside_arrays
    [3, LARGE].each do |length|
      rows = Numo::Int64.cast([Numo::Int32.new(length).seq * 2, Numo::DFloat[7, 8], [9]])
      assert_equal [3, length], rows.shape
      assert_array [[0, 2, 4], [7, 8, 0], [9, 0, 0]], rows[true, 0..2]
      assert_equal 2 * (length - 1), rows[0, -1]
    end
  end

  def test_contents_decide_the_dtype
    { [true] => :Bit, [1] => :Int32, [2**31] => :Int64, [1, 0.5] => :DFloat, [1i] => :DComplex, [] => :Int32,
      [Rational(1, 2)] => :RObject, [Numo::SFloat[1], [2]] => :SFloat }.each do |items, name|
      assert_same Numo.const_get(name), Numo::NArray.array_type(items)
    end
    assert_equal [2, 3], Numo::NArray.array_shape([[1], [1..3]])
    assert_raises(Numo::NArray::CastError) { Numo::NArray[nil] }
  end

  def test_bad_contents_are_refused
    cycle = [1]
    cycle << cycle
    assert_match(/recursive/, assert_raises(StandardError) { Numo::Int32.cast(cycle) }.message)
    assert_raises(Numo::NArray::DimensionError) { Numo::Int32.cast(70.times.inject(1) { |item, _| [item] }) }
    assert_raises(ArgumentError) { Numo::Int32[1..] }
    assert_raises(RangeError) { Numo::Int32[2**31] }
    assert_raises(TypeError) { Numo::DFloat["1"] }
    assert_raises(Cumo::NArray::CastError) { Cumo::DFloat.cast(Cumo::DComplex[1]) }
  end

  def test_impossible_extents_are_refused
    assert_raises(ArgumentError) { Numo::DFloat.new(2, -1) }
    assert_raises(ArgumentError) { Numo::DFloat.new([1] * 63) }
    assert_raises(RangeError) { Numo::DFloat.zeros(2**40, 2**40) }
    assert_raises(RangeError) { Numo::DFloat.new(2**70) }
  end

  def test_sequences
    assert_array [[5, 3], [1, -1]], Numo::Int8.new(2, 2).seq(5, -2)
    assert_array [0, 0, 1, 1], Numo::Int32.new(4).seq(0, 0.5)
    assert_array [254, 255, 0], Numo::UInt8.new(3).seq(-2)
    assert_array [1 + 1i, 1.5 + 3i], Numo::DComplex.new(2).seq(1 + 1i, 0.5 + 2i)
    assert_array [0, 0.25, 0.5, 0.75, 1], Numo::DFloat.linspace(0, 1, 5)
    assert_array [1, 2, 4, 8], Numo::DFloat.logspace(0, 3, 4, 2).round
    assert_array [[0, 7, 0], [0, 0, 7]], Numo::Int32.new(2, 3).eye(7, 1)
    assert_equal [0.1 * (LARGE - 1)].pack("f").unpack1("f"), Numo::SFloat.cast(Numo::DFloat.new(LARGE).seq(0, 0.1))[-1]
  end

  def test_copies_are_independent
    [4, LARGE].each do |length|
      original = Numo::Int32.new(length).seq
      copies = [original.dup, original.clone, original.copy, original.reshape(1, true), Fumo::Int32.cast(original)]
      original.fill(-1)
      copies.each { |copy| assert_equal 3, copy[3] }
    end
  end

  def test_subclasses_keep_their_class_and_their_initializer
    labelled = Class.new(Numo::DFloat) do
      attr_reader :label

      def initialize(*)
        super
        @label = :set
      end
    end
    array = labelled.ones(2, 2)
    assert_equal %i[set set], [array.label, array.dup.label]
    assert_instance_of labelled, array[0, true]
    assert_array [[2, 2], [2, 2]], array + 1, Numo::DFloat
  end

  def test_unallocated_arrays_cannot_be_read
    array = Numo::DFloat.new(3)
    assert_raises(RuntimeError) { array + 1 }
    assert_raises(RuntimeError) { array.to_a }
    assert_array [0, 0, 0], array.allocate
    assert_predicate Numo::DFloat.allocate, :empty?
  end

  def test_free_drops_the_data_but_not_what_was_computed_from_it
    array = Cumo::Int32.new(LARGE).seq
    doubled = array * 2
    assert_equal [false, true, false], [array[0..].free, array.free, array.free]
    assert_raises(RuntimeError) { array.to_a }
    assert_equal 10, doubled.aref_cpu(5)
    assert_raises(RuntimeError) { doubled.freeze.free }
    numo = Numo::Int32[1]
    assert_same numo, numo.free
  end
end
