# frozen_string_literal: true

require "json"
require_relative "atomic_write"
require_relative "input"

module Fumo
  module Files
    # Hugging Face's file of named tensors: the length of a JSON header, the header, then the elements with no gaps.
    module Safetensors
      TYPES = {
        "BOOL" => :Bit, "I8" => :Int8, "I16" => :Int16, "I32" => :Int32, "I64" => :Int64,
        "U8" => :UInt8, "U16" => :UInt16, "U32" => :UInt32, "U64" => :UInt64,
        "F16" => :HFloat, "BF16" => :BFloat, "F32" => :SFloat, "F64" => :DFloat, "C64" => :SComplex
      }.freeze
      METADATA = "__metadata__"
      # The format's own limit.
      MAX_HEADER_BYTES = 100_000_000
      # With the widest types first, this aligns every tensor, which can then be mapped.
      ALIGNMENT = 8

      # Its bytes are counted from the end of the header.
      Tensor = Struct.new(:code, :shape, :first_byte, :end_byte)

      class << self
        def load(space, path, only:, mmap:)
          with_header(path) do |file, tensors, _metadata|
            start = file.pos
            Files.choose(tensors, only).to_h do |name, tensor|
              file.seek(start + tensor.first_byte)
              [name, Files.naming(name) { read(space, Input.new(file, mmap: mmap), tensor) }]
            end
          end
        end

        def metadata(path) = with_header(path) { |_file, _tensors, metadata| metadata }

        def save(path, arrays, metadata:)
          raise ArgumentError, "#{METADATA} cannot name a tensor" if arrays.key?(METADATA)

          in_order = arrays.each_with_index.sort_by { |(_, array), at| [-Elements.item_bytes(array.class), at] }
                           .to_h(&:first)
          header = header_for(metadata, describe(in_order).slice(*arrays.keys))
          AtomicWrite.open(path) do |file|
            file << [header.bytesize].pack("Q<") << header
            in_order.each_value { |array| Elements.write(file, array) }
          end
        end

        private

        def with_header(path)
          File.open(path, "rb") do |file|
            Files.naming(path) do
              input = Input.new(file)
              raise FormatError, "not a regular file" unless input.left

              header = read_header(input)
              metadata = header.delete(METADATA) || {}
              raise FormatError, "#{METADATA} must map names to strings" unless strings?(metadata)

              tensors = header.to_h { |name, fields| [name, Files.naming(name) { tensor_from(fields) }] }
              check_layout(tensors, input.left)
              yield file, tensors, metadata
            end
          end
        end

        def strings?(table) = table.is_a?(Hash) && table.values.all?(String)
        def naturals?(list) = list.is_a?(Array) && list.all? { |item| item.is_a?(Integer) && item >= 0 }

        def read_header(input)
          prefix = input.read(8, "the header's length")
          length = prefix.unpack1("Q<")
          raise FormatError, "this is a Git LFS pointer; fetch the file with `git lfs pull`" if prefix == "version "
          raise FormatError, "not a safetensors file: it starts with #{prefix.inspect}" if length > MAX_HEADER_BYTES

          text = input.read(length, "the header").force_encoding(Encoding::UTF_8)
          header = JSON.parse(text) if text.valid_encoding?
          header.is_a?(Hash) ? header : raise(FormatError, "the header is not a JSON object")
        rescue JSON::ParserError => e
          raise FormatError, "the header is not valid JSON (#{e.message.scrub[/.{0,100}/]})"
        end

        def tensor_from(fields)
          code, shape, offsets = fields.values_at("dtype", "shape", "data_offsets") if fields.is_a?(Hash)
          unless code.is_a?(String) && naturals?(shape) && naturals?(offsets) && offsets.size == 2
            raise FormatError, "needs a dtype, a shape and two data_offsets, but has #{fields.inspect[0, 200]}"
          end

          Tensor.new(code, shape, *offsets)
        end

        def check_layout(tensors, size)
          ending = 0
          tensors.sort_by { |_, tensor| [tensor.first_byte, tensor.end_byte] }.each do |name, tensor|
            unless tensor.first_byte == ending && tensor.end_byte >= ending
              raise FormatError, "#{name}: its bytes #{tensor.first_byte}...#{tensor.end_byte} do not carry on from " \
                                 "those before, which end at #{ending}"
            end
            ending = tensor.end_byte
          end
          raise FormatError, "truncated: the tensors need #{ending} bytes, but only #{size} are left" if ending > size
          raise FormatError, "#{size - ending} bytes follow the data that the header describes" if ending < size
        end

        def read(space, input, tensor)
          name = TYPES.fetch(tensor.code) do
            raise FormatError, "no array class holds #{tensor.code}; name the tensors you need with only:"
          end
          needed = Elements.claimed_bytes(space.const_get(name), tensor.shape)
          given = tensor.end_byte - tensor.first_byte
          return input.read_array(space, name, tensor.shape) if needed == given

          raise FormatError, "#{tensor.code} of shape #{tensor.shape} needs #{needed} bytes, but has #{given}"
        end

        def describe(arrays)
          ending = 0
          arrays.transform_values do |array|
            offsets = [ending, ending += array.size * Elements.item_bytes(array.class)]
            { dtype: Elements.code_for(array, TYPES, "safetensors"), shape: array.shape, data_offsets: offsets }
          end
        end

        def header_for(metadata, tensors)
          raise TypeError, "metadata must be a Hash of Strings" unless metadata.nil? || strings?(metadata)

          text = JSON.generate({ METADATA => metadata, **tensors }.compact).b
          raise ArgumentError, "the header would be over #{MAX_HEADER_BYTES} bytes" if text.size > MAX_HEADER_BYTES

          text << (" " * (-text.size % ALIGNMENT))
        end
      end
    end
  end
end
