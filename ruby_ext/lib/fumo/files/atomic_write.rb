# frozen_string_literal: true

module Fumo
  module Files
    # Replaces a file all at once or not at all. Whoever has the old one open or mapped keeps its contents.
    module AtomicWrite
      class << self
        # Yields a File to write to.
        def open(path, &block)
          # A pipe or a device has no contents to protect, and must not be replaced.
          return File.open(path, "wb", &block) if File.exist?(path) && !File.file?(path)

          target = File.realdirpath(path)
          old = File.stat(target) if File.exist?(target)
          raise Errno::EACCES, target if old && !File.writable?(target)

          replace(target, old, &block)
        end

        private

        def replace(target, old)
          draft = File.join(File.dirname(target), ".fumo-#{Random.urandom(8).unpack1("H*")}.tmp")
          File.open(draft, File::WRONLY | File::CREAT | File::EXCL, old ? 0o600 : 0o666, binmode: true) do |file|
            yield file
            inherit(file, old) if old
            file.fsync
          end
          File.rename(draft, target)
          nil
        ensure
          File.unlink(draft) if draft && File.exist?(draft)
        end

        def inherit(file, old)
          file.chown(old.uid, old.gid)
        rescue Errno::EPERM
          nil # Only root may give a file away.
        ensure
          file.chmod(old.mode & 0o777)
        end
      end
    end
  end
end
