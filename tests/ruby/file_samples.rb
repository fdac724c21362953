# frozen_string_literal: true

require "fileutils"
require "tmpdir"
require_relative "test_helper"

# The fixtures, the arrays in them, and a scratch folder for each test.
module FileSamples
  CODES = {
    "b1" => :Bit, "i1" => :Int8, "i2" => :Int16, "i4" => :Int32, "i8" => :Int64, "u1" => :UInt8, "u2" => :UInt16,
    "u4" => :UInt32, "u8" => :UInt64, "f2" => :HFloat, "f4" => :SFloat, "f8" => :DFloat, "c8" => :SComplex,
    "c16" => :DComplex
  }.freeze

  def sample(code, space = Fumo)
    values = Array.new(6) do |i|
      { "b" => i % 2, "u" => i * 50, "i" => i * 50 - 125, "f" => i * 0.75 - 1.5, "c" => Complex(i * 0.75 - 1.5, i) }
        .fetch(code[0])
    end
    space.const_get(CODES.fetch(code)).cast(values.each_slice(3).to_a)
  end

  def fixture(name) = File.expand_path("../fixtures/#{name}", __dir__)

  def folder = @folder ||= Dir.mktmpdir

  def scratch(name, bytes = nil) = File.join(folder, name).tap { |path| File.binwrite(path, bytes) if bytes }

  def teardown
    FileUtils.remove_entry(@folder) if @folder
  end

  def assert_refused(pattern, &block)
    grown = stats_during { assert_match pattern, assert_raises(Fumo::FormatError, &block).message }
    assert_operator grown[:peak_bytes], :<, 1 << 20
  end

  # Yields the path of each copy that is cut short, and checks that it is refused.
  def assert_every_truncation_refused(bytes)
    path = scratch("cut", bytes)
    (bytes.size - 1).downto(0) do |length|
      File.truncate(path, length)
      assert_raises(Fumo::FormatError, "#{length} bytes") { yield path }
    end
  end
end
