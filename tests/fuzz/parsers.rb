# frozen_string_literal: true

# The parsers that are written in Ruby. Each must give arrays or its own error, and take no more memory than its
# input can fill. PARSER picks one.
require "fumo"
require "stringio"

PATH = File.join(ENV.fetch("FUMO_CACHE_DIR"), "input")
TYPES = %i[Bit Int8 UInt16 Int64 HFloat DFloat SComplex RObject].map { |name| Fumo.const_get(name) }

def as_file(bytes) = PATH.tap { File.binwrite(PATH, bytes) }

# The first line has the record's version, flags and extents, and the rest is its data.
def load_record(bytes)
  line, _, data = bytes.partition("\n")
  type, version, flags, *extents = line.split.map { |word| Integer(word.delete("\0"), exception: false) || word }
  type = TYPES[type.to_i % TYPES.size]
  type.allocate.marshal_load([version, extents, flags, type == Fumo::RObject ? data.bytes : data])
end

PARSERS = {
  npy: [->(bytes) { Fumo::NArray.load_npy(bytes.size.odd? ? StringIO.new(bytes) : as_file(bytes)) }, Fumo::FormatError],
  npz: [->(bytes) { Fumo::NArray.load_npz(as_file(bytes)).values }, Fumo::FormatError],
  safetensors: [->(bytes) { Fumo::NArray.load_safetensors(as_file(bytes), mmap: false).values }, Fumo::FormatError],
  marshal: [method(:load_record), ArgumentError, RangeError, Fumo::NArray::DimensionError],
  text: [->(bytes) { TYPES[bytes.size % TYPES.size].parse(bytes) }, ArgumentError, RangeError, Fumo::NArray::ShapeError]
}.freeze

def parse(bytes)
  parser, *errors = PARSERS.fetch(ENV.fetch("PARSER").to_sym)
  begin
    arrays = [parser.call(bytes)].flatten
  rescue *errors
    return
  ensure
    raise "a small input took #{Fumo.stats[:peak_bytes]} bytes" if Fumo.stats[:peak_bytes] > 100 << 20
  end
  arrays.each { |array| Marshal.dump(array) }
end
