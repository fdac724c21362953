# frozen_string_literal: true

require "fiddle"
require_relative "file_samples"

class DLPackTest < Minitest::Test
  include FileSamples

  LAYOUT = "JlllCCSJJQJJ"
  Tensor = Struct.new(:data, :device, :device_id, :ndim, :code, :bits, :lanes, :shape, :strides, :offset, :context,
                      :deleter)

  def memory(bytes)
    pointer = Fiddle::Pointer.malloc(bytes.size, Fiddle::RUBY_FREE).tap { |block| block[0, bytes.size] = bytes }
    (@kept ||= []) << pointer
    pointer.to_i
  end

  def at(address, count, format) = Fiddle::Pointer.new(address)[0, ([0] * count).pack(format).size].unpack(format)

  # Takes the tensor as another library would.
  def consume(capsule)
    address = capsule.release
    tensor = Tensor.new(*at(address, 12, LAYOUT))
    yield tensor
    Fiddle::Function.new(tensor.deleter, [Fiddle::TYPE_VOIDP], Fiddle::TYPE_VOID).call(address)
  end

  # The address of a tensor of Int32 1 to 6. Its deleter is C's time(), which leaves a mark in the first field.
  def foreign(shape, strides = nil, device: 1, bits: 32, offset: 0)
    @data = memory([*1..6].pack("l*"))
    strides = strides ? memory(strides.pack("q*")) : 0
    fields = [@data, device, 0, shape.size, 0, bits, 1, memory(shape.pack("q*")), strides, offset, 0]
    @tensor = memory([*fields, Fiddle::Handle::DEFAULT["time"]].pack(LAYOUT))
  end

  def deleted? = at(@tensor, 1, "J") != [@data]

  def test_export_hands_over_a_copy
    array = Fumo::Int16[[1, 2, 3], [4, 5, 6]]
    consume(array.transpose.to_dlpack(device: :cpu)) do |tensor|
      array[0, 0] = 9
      GC.start
      assert_equal [1, 0, 2, 0, 16, 1], tensor.to_a[1..6]
      assert_equal [[3, 2], [2, 1]], [at(tensor.shape, 2, "q*"), at(tensor.strides, 2, "q*")]
      assert_equal [1, 4, 2, 5, 3, 6], at(tensor.data, 6, "s*")
    end
  end

  def test_type_codes_and_the_default_device
    { Bit: [6, 8], UInt8: [1, 8], HFloat: [2, 16], BFloat: [4, 16], DComplex: [5, 128] }.each do |name, type|
      consume(Fumo.const_get(name)[1].to_dlpack) do |tensor|
        assert_equal [Fumo.backend == :cuda ? 2 : 1, *type], [tensor.device, tensor.code, tensor.bits]
      end
    end
  end

  def test_round_trips_on_the_back_end
    [*CODES.keys.map { sample(_1) }, Fumo::BFloat.cast(2), Fumo::Int8.new(0, 2)].each do |array|
      assert_same_array array, Fumo::NArray.from_dlpack(array.to_dlpack)
    end
    assert_same_array sample("f4", Numo), Numo::SFloat.from_dlpack(sample("f8"))
    columns = Fumo::Int32[[1, 2, 3], [4, 5, 6]][true, 1..].transpose
    assert_array [[2, 5], [3, 6]], Fumo::NArray.from_dlpack(columns.to_dlpack(share: true))
  end

  def test_sharing_on_the_back_end
    array = Fumo::Int32.new(LARGE).seq
    twin = Numo::NArray.from_dlpack(array, share: true)
    earlier = twin + 1
    array[1] = 70
    twin[2] = 80
    assert_equal [[0, 70, 80], [0, 70, 80], [1, 2, 3]], [array, twin, earlier].map { _1[0..2].to_a }
  end

  def test_import_follows_strides_and_deletes_the_tensor
    assert_array [[1, 2, 3], [4, 5, 6]], Fumo::NArray.from_dlpack(foreign([2, 3])), Fumo::Int32
    assert_predicate self, :deleted?
    assert_array [[6, 3], [5, 2]], Fumo::NArray.from_dlpack(foreign([2, 2], [-1, -3], offset: 20))
    assert_array [[1, 1], [2, 2]], Fumo::NArray.from_dlpack(foreign([2, 2], [1, 0]))
  end

  def test_what_cannot_be_exchanged
    assert_raises(TypeError) { Fumo::NArray.from_dlpack(foreign([2], bits: 4)) }
    assert_predicate self, :deleted?
    assert_raises(ArgumentError) { Fumo::NArray.from_dlpack(foreign([2], device: 8)) }
    assert_raises(ArgumentError) { Fumo::NArray.from_dlpack(foreign([-2])) }
    assert_raises(ArgumentError) { Fumo::NArray.from_dlpack(foreign([2], [2]), share: true) }
    assert_raises(ArgumentError) { Fumo::NArray.from_dlpack(0) }
    assert_raises(TypeError) { Fumo::NArray.from_dlpack("tensor") }
    assert_raises(TypeError) { Fumo::DFloat.from_dlpack(sample("f4"), share: true) }
    assert_raises(TypeError) { Fumo::RObject[1].to_dlpack }
    assert_raises(ArgumentError) { sample("f4").reverse.to_dlpack(share: true) }
    assert_raises(RuntimeError) { sample("f4").freeze.to_dlpack(share: true) }
    assert_raises(Fumo::BackendError) { sample("f4").to_dlpack(device: :cuda) } if Fumo.backend == :cpu
  end

  def test_a_tensor_is_handed_over_once
    capsule = sample("f4").to_dlpack
    Fumo::NArray.from_dlpack(capsule)
    assert_match(/already been handed over/, assert_raises(RuntimeError) { capsule.release }.message)
  end
end
