# frozen_string_literal: true

require "fiddle"
require_relative "file_samples"

class MemoryViewTest < Minitest::Test
  include FileSamples

  WRITABLE = 1
  STRIDES = 0b1100
  COLUMN_MAJOR = 0b101100

  def ruby_function(name, *arguments)
    Fiddle::Function.new(Fiddle::Handle::DEFAULT[name], arguments, Fiddle::TYPE_CHAR, need_gvl: true)
  end

  # Asks for a view as a C extension does, and yields its data and its strides.
  def with_c_view(array, flags)
    view = Fiddle::Pointer.malloc(128, Fiddle::RUBY_FREE)
    get = ruby_function("rb_memory_view_get", Fiddle::TYPE_VOIDP, Fiddle::TYPE_VOIDP, Fiddle::TYPE_INT)
    return :refused if get.call(Fiddle.dlwrap(array), view, flags) == 0

    data, strides = view[0, 88].unpack("@8J@80J").map { |address| Fiddle::Pointer.new(address) }
    result = yield data, strides[0, 8 * array.ndim].unpack("q*")
    ruby_function("rb_memory_view_release", Fiddle::TYPE_VOIDP).call(view)
    result
  end

  def test_export_describes_every_type
    (CODES.keys - ["f2"]).each do |code|
      array = sample(code, Numo)
      Fiddle::MemoryView.export(array) do |view|
        item = array.class.byte_size.ceil
        assert_equal [[2, 3], [3 * item, item], 6 * item], [view.shape, view.strides, view.byte_size]
        assert_equal code.start_with?("c") ? array[1, 2].rect : array[1, 2], view[1, 2]
        assert_equal code == "b1", view.readonly?
      end
    end
    [sample("f2"), Fumo::RObject[1]].each { |array| assert_raises(ArgumentError) { Fiddle::MemoryView.new(array) } }
  end

  def test_writes_on_either_side_are_seen_by_the_other
    array = Fumo::Int32.new(LARGE).seq
    earlier = array + 1
    with_c_view(array, WRITABLE) do |data, _|
      between = array * 2
      data[4, 4] = [70].pack("l")
      array[true] += 1
      assert_equal [1, 71, 3], data[0, 12].unpack("l*")
      assert_equal [2, 2, 71], [earlier[1], between[1], array[1]]
    end
  end

  def test_a_layout_that_the_consumer_cannot_take_is_a_read_only_copy
    array = Fumo::Int8[[1, 2, 3], [4, 5, 6]]
    assert_equal [1, 3], with_c_view(array.transpose, STRIDES | WRITABLE) { |_, strides| strides }
    assert_equal [1, 4, 2, 5, 3, 6], with_c_view(array.transpose, 0) { |data, _| data[0, 6].bytes }
    assert_equal [1, 4, 2, 5, 3, 6], with_c_view(array, COLUMN_MAJOR) { |data, _| data[0, 6].bytes }
    assert_equal :refused, with_c_view(array.transpose, WRITABLE)
    assert_equal :refused, with_c_view(array[[1, 0], true], STRIDES | WRITABLE)
    assert_equal :refused, with_c_view(array.freeze[0, true], WRITABLE)
  end

  def test_import_copies
    (CODES.keys - %w[b1 f2]).each do |code|
      assert_same_array sample(code, Cumo), Cumo::NArray.from_memory_view(sample(code)), code
    end
    source = Fumo::Int16[[1, 2, 3], [4, 5, 6]]
    copy = Fumo::NArray.from_memory_view(source.reverse(1)[true, 0..1])
    source[0, 2] = 0
    assert_array [[3, 2], [6, 5]], copy
    [Fumo::DFloat.cast(2), Fumo::DFloat.new(0, 2)].each { assert_same_array _1, Fumo::NArray.from_memory_view(_1) }
  end

  def test_import_from_another_library
    pointer = Fiddle::Pointer.malloc(3, Fiddle::RUBY_FREE).tap { |memory| memory[0, 3] = "abc" }
    assert_array [97, 98, 99], Fumo::NArray.from_memory_view(pointer), Fumo::UInt8
    assert_array [97.0, 98.0, 99.0], Fumo::SFloat.from_memory_view(pointer), Fumo::SFloat
    assert_raises(TypeError) { Fumo::NArray.from_memory_view([1]) }
  end
end
