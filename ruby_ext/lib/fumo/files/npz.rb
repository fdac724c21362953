# frozen_string_literal: true

begin
  require "zip"
rescue LoadError => e
  raise LoadError, "#{e.message}; .npz files need the rubyzip gem (ruby-zip on Debian and Ubuntu)"
end
require_relative "npy"

module Fumo
  module Files
    # NumPy's zip archive of .npy files.
    module Npz
      # An archive with fewer members and bytes is sure not to need zip64.
      ZIP32_MEMBERS = 0xFFFF
      ZIP32_BYTES = 2**31
      # With the longest comment.
      END_RECORD_BYTES = 22 + 0xFFFF

      # A member's bytes, with the checksum that rubyzip leaves to its callers.
      class Member
        attr_reader :crc

        def initialize(stream)
          @stream = stream
          @crc = 0
        end

        def read(count) = Npz.unzipping { @stream.read(count) }&.tap { |bytes| @crc = Zlib.crc32(bytes, @crc) }
      end

      class << self
        def load(space, path, only:)
          Files.naming(path) do
            check_signature(path)
            entries = unzipping { Zip::File.new(File.path(path)).entries }
            check_count(path, entries.size)
            by_name = entries.reject { |entry| entry.name.end_with?("/") }.to_h { |entry| [name_of(entry), entry] }
            Files.choose(by_name, only).to_h { |name, entry| [name, Files.naming(name) { read(space, entry) }] }
          end
        end

        def save(path, arrays, compress:)
          headers = arrays.transform_values { |array| Npy.header_for(array) }
          method = compress ? Zip::Entry::DEFLATED : Zip::Entry::STORED
          AtomicWrite.open(path) do |file|
            allowing_zip64(arrays) do
              Zip::OutputStream.open(file.path) do |zip|
                arrays.each do |name, array|
                  zip.put_next_entry(entry_for(file.path, name, method), "", Zip::ExtraField.new, method)
                  Npy.write(zip, headers[name], array)
                end
              end
            end
          end
        end

        # Given a damaged archive, rubyzip raises whatever it stumbles on.
        def unzipping
          yield
        rescue Zip::Error, Zlib::Error, NoMethodError, TypeError, ArgumentError, RangeError, RuntimeError,
               Errno::EINVAL => e
          raise FormatError, "damaged or truncated zip archive (#{e.message.b[/.{0,100}/].dump[1...-1]})"
        end

        private

        def check_signature(path)
          start = File.binread(path, NpyHeader::SIGNATURE.size).to_s
          raise FormatError, "this is a single array; read it with load_npy" if start == NpyHeader::SIGNATURE
          raise FormatError, "not a .npz file: it starts with #{start.inspect}" unless start.start_with?("PK")
        end

        # Rubyzip passes over members that it cannot make out. The archive's last record says twice how many there are.
        def check_count(path, found)
          tail = File.binread(path, nil, [File.size(path) - END_RECORD_BYTES, 0].max)
          *counts, comment = tail[tail.rindex("PK\5\6").to_i..].unpack("a8vva8v").values_at(1, 2, 4)
          return if comment && counts.all? { |count| [found, ZIP32_MEMBERS].include?(count) }

          raise FormatError, "damaged or truncated zip archive (its list of members is incomplete)"
        end

        def name_of(entry) = entry.name.dup.force_encoding(Encoding::UTF_8).delete_suffix(".npy")

        def read(space, entry)
          stream = unzipping { entry.get_input_stream }
          member = Member.new(stream)
          input = Input.new(member, size: entry.size)
          array = Npy.read(space, input)
          raise FormatError, "#{input.left} bytes follow the data that the header describes" if input.left > 0
          raise FormatError, "damaged: the checksum does not match" unless member.crc == entry.crc

          array
        ensure
          stream.close if stream.respond_to?(:close)
        end

        def entry_for(path, name, method)
          raise ArgumentError, "a name in a .npz file cannot start with a slash: #{name}" if name.start_with?("/")

          Zip::Entry.new(path, "#{name}.npy").tap do |entry|
            entry.compression_method = method
            entry.gp_flags |= Zip::Entry::EFS # The name is UTF-8.
          end
        end

        # Before version 3, rubyzip has this off, and the setting is global.
        def allowing_zip64(arrays)
          bytes = arrays.sum { |_, array| array.size * Elements.item_bytes(array.class) }
          return yield if Zip.write_zip64_support || (arrays.size < ZIP32_MEMBERS && bytes < ZIP32_BYTES)

          begin
            Zip.write_zip64_support = true
            yield
          ensure
            Zip.write_zip64_support = false
          end
        end
      end
    end
  end
end
