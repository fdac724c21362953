# frozen_string_literal: true

# Fumo runs Numo and Cumo programs as fused kernels.
module Fumo
  # A file is damaged, is not in the format asked for, or holds what no array can.
  class FormatError < StandardError; end

  # The file formats. Each is loaded when it is first used, and its libraries with it.
  module Files
    autoload :Npy, File.expand_path("files/npy", __dir__)
    autoload :Npz, File.expand_path("files/npz", __dir__)
    autoload :Safetensors, File.expand_path("files/safetensors", __dir__)

    # Puts `name` before the message of a FormatError from the block.
    def self.naming(name)
      yield
    rescue FormatError => e
      raise e.exception("#{name.to_s.dup.force_encoding(Encoding::UTF_8).scrub}: #{e.message}"), cause: e.cause
    end

    # A Pathname can read and write too, but all at once.
    def self.path?(place) = place.is_a?(String) || (place.respond_to?(:to_path) && !place.respond_to?(:closed?))

    # The pairs of `table` that `only` names, or all of them.
    def self.choose(table, only) = only ? Array(only).to_h { |name| [name.to_s, table.fetch(name.to_s)] } : table
  end

  private_constant :Files
end
