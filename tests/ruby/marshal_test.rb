# frozen_string_literal: true

require_relative "test_helper"

class MarshalTest < Minitest::Test
  def round_trip(value) = Marshal.load(Marshal.dump(value))

  def test_every_dtype_and_layout
    NAMESPACES.product(ALL_TYPES) do |xm, name|
      type = xm.const_get(name)
      whole = type[[1, 0, 1], [1, 1, 0]]
      [whole, whole.transpose, whole[1, [2, 0]], type.cast(1), type.new(0, 2)].each do |array|
        assert_same_array array, round_trip(array)
      end
    end
  end

  def test_the_bytes_are_those_of_numo
    bytes = "\x04\bU:\x10Numo::Int16[\ti\x06[\x06i\ai\x00I\"\t\x01\x00\xFE\xFF\x06:\x06EF".b
    assert_equal bytes, Marshal.dump(Numo::Int16[1, -2])
    assert_array [1, -2], Marshal.load(bytes), Numo::Int16 # rubocop:disable Security/MarshalLoad
  end

  def test_swapped_data_loads_in_host_order
    loaded = round_trip(Numo::Int32[1, 2].swap_byte)
    assert_array [1, 2], loaded
    refute_predicate loaded, :byte_swapped?
  end

  def test_a_pending_array_is_dumped_with_its_values
    assert_equal LARGE, round_trip(Numo::Int32.new(LARGE).seq + 1)[-1]
  end

  def test_damaged_records_change_nothing
    array = Numo::Int16[1, 2]
    data = "\0" * 4
    [nil, [1, [2], 0], [2, [2], 0, data], [1, 2, 0, data], [1, [-2], 0, data], [1, [2.0], 0, data], [1, [2], nil, data],
     [1, [3], 0, data], [1, [2**40, 2**40], 0, data], [1, [2], 0, [1, 2]]].each do |record|
      assert_raises(ArgumentError, TypeError, record.inspect) { array.marshal_load(record) }
      assert_array [1, 2], array
    end
    assert_raises(ArgumentError) { Numo::RObject.allocate.marshal_load([1, [2**50], 0, [1]]) }
  end

  def test_views_and_frozen_arrays_refuse_a_record
    [Numo::Int16, Numo::RObject].each do |type|
      record = type[7].marshal_dump
      assert_raises(RuntimeError) { type[1, 2].freeze.marshal_load(record) }
      assert_raises(StandardError) { type[1, 2][0..0].marshal_load(record) }
    end
  end
end
