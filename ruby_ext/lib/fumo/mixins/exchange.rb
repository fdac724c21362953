# frozen_string_literal: true

require_relative "../files"

module Fumo
  module Mixins
    # Arrays to and from files and other libraries' memory.
    module Exchange
      # Writes a .npy file to a path, atomically, or to an IO.
      def save_npy(target)
        Late.reach { Files::Npy }.save(target, self)
        self
      end

      # A Fumo::DLPack with a copy of the elements, or with `share` the array's own memory.
      def to_dlpack(device: Fumo.backend, share: false)
        raise ArgumentError, "device must be :cpu or :cuda, not #{device.inspect}" unless device in :cpu | :cuda

        Native.to_dlpack(self, device == :cuda, share)
      end

      # Class methods of NArray. Called on a dtype, those that read also cast.
      module ClassMethods
        def load_npy(source, mmap: false) = cast(Late.reach { Files::Npy }.load(namespace, source, mmap: mmap))

        def load_npz(path, only: nil) = cast_each(Late.reach { Files::Npz.load(namespace, path, only: only) })

        def save_npz(path, arrays = {}, compress: false, **named)
          Late.reach { Files::Npz.save(path, to_save(arrays, named), compress: compress) }
          nil
        end

        def load_safetensors(path, only: nil, mmap: true)
          cast_each(Late.reach { Files::Safetensors }.load(namespace, path, only: only, mmap: mmap))
        end

        def safetensors_metadata(path) = Late.reach { Files::Safetensors }.metadata(path)

        def save_safetensors(path, arrays = {}, metadata: nil, **named)
          Late.reach { Files::Safetensors }.save(path, to_save(arrays, named), metadata: metadata)
          nil
        end

        # A copy of what any object exports as a MemoryView.
        def from_memory_view(source) = cast(Native.from_memory_view(self, source).to_host)

        # Takes over a tensor, and copies it or with `share` uses its memory. `source` is a Fumo::DLPack or a
        # DLManagedTensor's address, or gives one of them from `to_dlpack`.
        def from_dlpack(source, share: false)
          source = source.to_dlpack(share: share) if source.is_a?(ArrayMethods)
          source = source.to_dlpack if source.respond_to?(:to_dlpack)
          source = source.release if source.is_a?(DLPack)
          raise TypeError, "#{source.class} is neither a DLPack tensor nor its address" unless source.is_a?(Integer)

          array = Native.from_dlpack(self, source, share)
          raise TypeError, "cannot share a tensor of #{array.class} as #{self}" if share && !array.is_a?(self)

          cast(array)
        end

        private

        def cast_each(arrays) = arrays.transform_values { |array| cast(array) }

        def to_save(arrays, named)
          raise TypeError, "expected a Hash of names and arrays, not #{arrays.class}" unless arrays.is_a?(Hash)

          [*arrays, *named].each_with_object({}) do |(key, value), result|
            name = key.to_s.encode(Encoding::UTF_8)
            raise ArgumentError, "two arrays are named #{name.inspect}" if result.key?(name)

            result[name] = NumoExchange.own(value, namespace)
          end
        end
      end
    end
  end
end
