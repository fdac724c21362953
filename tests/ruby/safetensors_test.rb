# frozen_string_literal: true

require "json"
require_relative "file_samples"

class SafetensorsTest < Minitest::Test
  include FileSamples

  TYPES = (CODES.keys - ["c16"]).freeze

  def file_of(header, data) = scratch("a.safetensors", [header.bytesize, header, data].pack("Q<a*a*"))
  def tensor(shape, offsets, dtype = "U8") = { dtype: dtype, shape: shape, data_offsets: offsets }
  def mapped?(path) = File.read("/proc/self/maps").include?(path)

  def test_every_type_that_the_python_package_writes
    path = fixture("torch_types.safetensors")
    arrays = Fumo::NArray.load_safetensors(path, only: TYPES + %w[bf scalar empty])
    TYPES.each { |code| assert_same_array sample(code), arrays[code], code }
    assert_array sample("f4").to_a, arrays["bf"], Fumo::BFloat
    assert_same_array Fumo::SFloat.cast(2.5), arrays["scalar"]
    assert_equal [0, 3], arrays["empty"].shape
    assert_equal({ "format" => "pt" }, Fumo::NArray.safetensors_metadata(path))
    assert_same_array sample("f4", Numo), Numo::SFloat.load_safetensors(path, only: "bf")["bf"]
    assert_refused(/f8e4: no array class holds F8_E4M3/) { Fumo::NArray.load_safetensors(path) }
  end

  def test_round_trip_keeps_the_order_and_aligns_each_tensor
    arrays = { "é\"" => Fumo::Int8[1], "bf" => Fumo::BFloat[1.5], "scalar" => Fumo::DFloat.cast(2),
               "empty" => Fumo::SFloat.new(0), **TYPES.to_h { |code| [code, sample(code)] } }
    Fumo::NArray.save_safetensors(scratch("a"), arrays, metadata: { "epoch" => "3" })
    loaded = Fumo::NArray.load_safetensors(scratch("a"))
    assert_equal arrays.keys, loaded.keys
    arrays.each { |name, array| assert_same_array array, loaded[name], name }
    length = File.binread(scratch("a"), 8).unpack1("Q<")
    header = JSON.parse(File.binread(scratch("a"), length, 8))
    assert_equal({ "epoch" => "3" }, header["__metadata__"])
    arrays.each do |name, array|
      assert_equal 0, (8 + length + header[name]["data_offsets"][0]) % array.class.byte_size.ceil
    end
  end

  def test_a_mapped_tensor_is_an_ordinary_array
    path = scratch("a")
    Fumo::NArray.save_safetensors(path, a: Fumo::Int32.cast([*0...LARGE]))
    Fumo::NArray.load_safetensors(path, mmap: false)
    refute mapped?(path)
    before = Fumo.stats[:bytes_in_use]
    first, second = Array.new(2) { Fumo::NArray.load_safetensors(path)["a"] }
    assert mapped?(path)
    assert_operator Fumo.stats[:bytes_in_use], :<=, before
    doubled = first * 2
    first[5] = -1
    assert_equal [-1, 5, 10], [first[5], second[5], doubled[5]]
    assert_equal 5, Fumo::NArray.load_safetensors(path)["a"][5]
    Fumo::NArray.save_safetensors(path, a: first)
    assert_equal [LARGE * (LARGE - 1) / 2, -1], [second.sum, Fumo::NArray.load_safetensors(path)["a"][5]]
  end

  def test_a_tensor_that_ends_with_the_last_page_or_is_not_aligned
    count = (1 << 15) - 32
    [120, 121].each do |length|
      header = JSON.generate(a: tensor([count], [0, count * 4], "I32")).ljust(length)
      array = Fumo::NArray.load_safetensors(file_of(header, [*0...count].pack("l<*")))["a"]
      assert_equal (1...count).step(2).sum, array[(1..).step(2)].sum
      File.unlink(scratch("a.safetensors"))
    end
  end

  def test_lying_headers
    {
      { a: tensor([2**40], [0, 2**40]) } => /truncated: the tensors need 1099511627776 bytes, but only 4/,
      { a: tensor([2**40], [0, 4]) } => /a: U8 of shape \[1099511627776\] needs/,
      { a: tensor([2**40, 2**40], [0, 4]) } => /too large/, { a: tensor([2], [0, 2]) } => /2 bytes follow/,
      { a: tensor([3], [0, 3]), b: tensor([2], [2, 4]) } => /b: its bytes 2...4/,
      { a: tensor([2], [2, 4]) } => /end at 0/, { a: tensor([-4], [0, 4]) } => /needs a dtype/,
      { a: tensor([4.0], [0, 4]) } => /needs a dtype/, { a: 1 } => /needs a dtype/, [] => /not a JSON object/,
      { __metadata__: { a: 1 } } => /names to strings/
    }.each do |header, message|
      assert_refused(message) { Fumo::NArray.load_safetensors(file_of(JSON.generate(header), "abcd")) }
    end
    assert_refused(/not valid JSON/) { Fumo::NArray.load_safetensors(file_of("[" * 1000, "")) }
    assert_refused(/not a safetensors file/) { Fumo::NArray.load_safetensors(fixture("numpy_versions.npy")) }
    assert_refused(/Git LFS/) { Fumo::NArray.load_safetensors(scratch("a", "version https://git-lfs")) }
  end

  def test_truncated_files
    Fumo::NArray.save_safetensors(scratch("a"), a: sample("f4"), b: sample("i1"))
    assert_every_truncation_refused(File.binread(scratch("a"))) { Fumo::NArray.load_safetensors(_1) }
  end

  def test_what_cannot_be_saved
    assert_raises(TypeError) { Fumo::NArray.save_safetensors(scratch("a"), a: sample("c16")) }
    assert_raises(TypeError) { Fumo::NArray.save_safetensors(scratch("a"), {}, metadata: { "epoch" => 3 }) }
    assert_raises(ArgumentError) { Fumo::NArray.save_safetensors(scratch("a"), __metadata__: [1]) }
    assert_raises(RuntimeError) { Fumo::NArray.save_safetensors(scratch("a"), a: Fumo::SFloat.new(2)) }
    assert_empty Dir.children(folder)
  end
end
