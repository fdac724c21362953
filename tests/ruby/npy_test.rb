# frozen_string_literal: true

require "pathname"
require "stringio"
require_relative "file_samples"

class NpyTest < Minitest::Test
  include FileSamples

  def npy(dict, data = "") = ["\x93NUMPY".b, 1, 0, dict.bytesize, dict, data].pack("a*CCva*a*")
  def header(descr, shape) = "{'descr': '#{descr}', 'fortran_order': False, 'shape': #{shape}, }\n"
  def load_bytes(bytes) = Fumo::NArray.load_npy(scratch("a.npy", bytes))

  def test_every_type_in_both_byte_orders
    arrays = Fumo::NArray.load_npz(fixture("numpy_types.npz"))
    assert_equal 25, arrays.size
    arrays.each do |name, array|
      assert_same_array sample(name.delete_prefix("big_")), array, name
      assert_predicate array, :host_order?
    end
  end

  def test_shapes_and_fortran_order
    arrays = Numo::NArray.load_npz(Pathname(fixture("numpy_shapes.npz")))
    assert_same_array Numo::Int16.cast([*0...24]).reshape(2, 3, 4), arrays["fortran"]
    assert_predicate arrays["fortran"], :contiguous?
    assert_same_array Numo::DFloat.cast(2.5), arrays["scalar"]
    assert_same_array Numo::Bit.cast(1), arrays["flag"]
    assert_same_array Numo::SFloat.new(0, 3), arrays["empty"]
    assert_array [7], arrays["größe"]
  end

  def test_every_header_version_from_a_file_and_from_a_stream
    path = fixture("numpy_versions.npy")
    File.open(path, "rb") do |file|
      [file, StringIO.new(File.binread(path))].each do |io|
        3.times { assert_same_array sample("f8", Cumo), Cumo::NArray.load_npy(io) }
        assert_predicate io, :eof?
      end
    end
    assert_same_array sample("f8"), Fumo::NArray.load_npy(path)
  end

  def test_headers_of_other_writers
    assert_array [[1, 2]], load_bytes(npy('{"shape":(1L,2L),"fortran_order":False,"descr":"u1"}', "\1\2"))
    assert_equal 2, load_bytes(npy(header("|b1", "(3,)"), "\0\7\1")).count_true
  end

  def test_zip64_and_streamed_archives
    %w[numpy_zip64.npz numpy_streamed.npz].each do |name|
      arrays = Fumo::NArray.load_npz(fixture(name))
      assert_equal({ "a" => sample("f8"), "b" => sample("i4") }, arrays, name)
    end
  end

  def test_a_dtype_casts_and_only_chooses
    assert_same_array sample("f4"), Fumo::SFloat.load_npy(fixture("numpy_versions.npy"))
    assert_equal ["good"], Fumo::NArray.load_npz(fixture("numpy_refused.npz"), only: :good).keys
    assert_raises(KeyError) { Fumo::NArray.load_npz(fixture("numpy_refused.npz"), only: ["absent"]) }
  end

  def test_writes_the_bytes_that_numpy_does
    bytes = String.new
    sample("f8").transpose.dup.transpose.save_npy(StringIO.new(bytes))
    assert_equal File.binread(fixture("numpy_versions.npy"), 176), bytes
  end

  def test_round_trips
    arrays = CODES.keys.to_h { |code| [code, sample(code)] }
    arrays.update("größe/0" => Fumo::DFloat.cast(2), "empty" => Fumo::Int8.new(2, 0), "bit" => Fumo::Bit.cast(1))
    [false, true].each do |compress|
      Fumo::NArray.save_npz(scratch("a.npz"), arrays, compress: compress)
      loaded = Fumo::NArray.load_npz(scratch("a.npz"))
      assert_equal arrays.keys, loaded.keys
      arrays.each { |name, array| assert_same_array array, loaded[name], name }
    end
    arrays.each_value do |array|
      assert_same_array array, Fumo::NArray.load_npy(scratch("a.npy").tap { |path| array.save_npy(path) })
    end
  end

  def test_a_lazy_array_of_several_chunks
    array = Fumo::Int32.new(1_200_001).seq.save_npy(scratch("a.npy"))
    Fumo::NArray.save_npz(scratch("a.npz"), a: array, list: [1.5])
    assert_equal array.to_binary, Fumo::NArray.load_npy(scratch("a.npy"), mmap: true).to_binary
    assert_equal array.to_binary, Fumo::NArray.load_npz(scratch("a.npz"))["a"].to_binary
  end

  def test_what_cannot_be_saved
    error = assert_raises(TypeError) { Fumo::BFloat[1].save_npy(scratch("a")) }
    assert_match(/no type for Fumo::BFloat/, error.message)
    assert_raises(TypeError) { Fumo::NArray.save_npz(scratch("a"), a: Fumo::RObject[1]) }
    assert_raises(ArgumentError) { Fumo::NArray.save_npz(scratch("a"), { "a" => [1] }, a: [2]) }
    assert_empty Dir.children(folder)
  end

  def test_pickles_and_types_without_a_class_are_refused
    { objects: /refused.npz: objects: .*pickled/, records: /structured/, text: /"<U2"/ }.each do |name, message|
      assert_refused(message) { Fumo::NArray.load_npz(fixture("numpy_refused.npz"), only: name) }
    end
    assert_refused(/Python pickle/) { load_bytes("\x80\x04\x95\0\0\0\0".b) }
  end

  def test_lying_headers
    {
      header("<f8", "(1000000000000,)") => /a.npy: truncated: .* needs 8000000000000 bytes, but only 8 are left/,
      header("<f8", "(0, #{2**70})") => /too large/, header("<f8", "(#{"1," * 63})") => /63 axes/,
      header("<f8", "(-1,)") => /malformed/, header("<f8", "(1 1)") => /malformed/, "{'descr': '<f8'}" => /malformed/,
      header("<f8", "__import__('os')") => /malformed/, header("<f4", "(1,)") => /4 bytes follow/
    }.each { |dict, message| assert_refused(message) { load_bytes(npy(dict, "\0" * 8)) } }
    assert_refused(/truncated/) { Fumo::NArray.load_npy(StringIO.new(npy(header("<f8", "(1000000000000,)")))) }
    assert_refused(/claims 4294967295 bytes/) { load_bytes("\x93NUMPY\2\0\xFF\xFF\xFF\xFF".b) }
    assert_refused(/version 4.0/) { load_bytes("\x93NUMPY\4\0".b) }
  end

  def test_the_other_format_is_named
    assert_refused(/load_npz/) { Fumo::NArray.load_npy(fixture("numpy_types.npz")) }
    assert_refused(/load_npy/) { Fumo::NArray.load_npz(fixture("numpy_versions.npy")) }
  end

  def test_truncated_files
    assert_every_truncation_refused(File.binread(fixture("numpy_versions.npy"), 176)) { Fumo::NArray.load_npy(_1) }
    assert_every_truncation_refused(File.binread(fixture("numpy_streamed.npz"))) { Fumo::NArray.load_npz(_1) }
  end

  def test_a_changed_byte_in_an_archive_never_changes_a_value
    [false, true].each do |compress|
      Fumo::NArray.save_npz(scratch("a.npz"), a: sample("f8"), compress: compress)
      bytes = File.binread(scratch("a.npz"))
      capture_io do
        bytes.size.times do |at|
          damaged = bytes.dup.tap { |copy| copy.setbyte(at, copy.getbyte(at) ^ 0x55) }
          File.binwrite(scratch("a.npz"), damaged, 0)
          assert_equal [sample("f8").to_a], Fumo::NArray.load_npz(scratch("a.npz")).values.map(&:to_a), "byte #{at}"
        rescue Fumo::FormatError => e
          assert_includes e.message, "a.npz"
        end
      end
    end
  end

  def test_libraries_are_loaded_only_when_used
    assert_empty in_child('$LOADED_FEATURES.grep(%r{/(zip|zlib|json|files/\w+|parsing)\.(rb|so)\z})')
  end
end
