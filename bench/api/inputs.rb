# frozen_string_literal: true

require "fileutils"
require "tmpdir"

module ApiBench
  # The stored operands of one kind, size and layout. They are nearly square matrices, made on first use.
  class Inputs
    LAYOUTS = %w[contiguous transposed sliced indexed].freeze
    TYPES = { integer: :Int32, bit: :Bit, complex: :DComplex, double: :DFloat, object: :RObject }.freeze

    attr_reader :xm, :type, :rows, :columns, :size, :shape

    def self.folder = @folder ||= Dir.mktmpdir("fumo-bench").tap { |made| at_exit { FileUtils.remove_entry(made) } }

    # `finish` stores an array and returns it.
    def initialize(space, type, size, layout, &finish)
      @xm = space
      @type = type
      @size = size
      @rows = Integer.sqrt(size).downto(1).find { |divisor| size % divisor == 0 }
      @columns = size / @rows
      @shape = [@rows, @columns]
      @layout = layout
      @finish = finish
    end

    # Grows with each input that is made.
    def made = instance_variables.size

    # Two operands, and one that cases may overwrite. Floats lie in (0, 1) and integers in 1..100.
    def a = @a ||= laid_out(type, 1)
    def b = @b ||= laid_out(type, 2)
    def target = @target ||= laid_out(type, 3)

    # A view of `target` whose flags cases may change, and a contiguous array that they may reshape or free.
    def handle = @handle ||= target.view
    def scratch = @scratch ||= @finish[a.dup]

    def above_one = @above_one ||= laid_out(type, 4) { |values| values + 1 }
    def small_integers = @small_integers ||= laid_out(xm::Int32, 5) { |values| values % 8 }
    def reals = @reals ||= laid_out(xm::DFloat, 6)
    def mask = @mask ||= laid_out(xm::Bit, 7)
    def row = @row ||= a[0, true]
    def single = @single ||= a[0..0, 0]
    def flat = @flat ||= @finish[a.flatten.dup]
    def cube = @cube ||= a[true, true, :new]

    # Narrow operands, for products whose cost would otherwise grow faster than the input.
    def wide = @wide ||= laid_out(type, 8, 2, size / 2)
    def tall = @tall ||= @finish[b[0...[rows, 8].min, true].transpose.dup]
    def corner = @corner ||= @finish[b[0..0, 0..1].dup]

    # For neural networks: one image of one channel, and a parameter for each column.
    def image = @image ||= a[:new, :new, true, true]
    def filter = @filter ||= @finish[noise(type, 9, [1, 1, 3, 3])]
    def pooled = @pooled ||= @finish[image.max_pool(2, pad: 1)]
    def weights = @weights ||= @finish[row.dup]

    def places = @places ||= @finish[column_indices.reshape(rows, columns)]
    def row_indices = @row_indices ||= @finish[scattered(size, rows)]
    def column_indices = @column_indices ||= @finish[scattered(size, columns)]
    def flat_indices = @flat_indices ||= @finish[scattered(size, size)]
    def row_order = @row_order ||= @finish[scattered(rows, rows)]
    def counts = @counts ||= @finish[scattered(rows, 3)]

    def list = @list ||= a.to_a
    def bytes = @bytes ||= a.to_binary
    def record = @record ||= a.marshal_dump
    def text = @text ||= list.map { |values| values.join(" ") }.join("\n")
    def numo = @numo ||= a.to_numo

    # Sharing memory changes how an array is computed with, so that is done to a copy.
    def exported = @exported ||= @finish[a.dup]

    def path(name) = File.join(Inputs.folder, name)
    def npy = @npy ||= path("a.npy").tap { |file| a.save_npy(file) }
    def npz = @npz ||= path("a.npz").tap { |file| type.save_npz(file, { a: a }) }
    def safetensors = @safetensors ||= path("a.safetensors").tap { |file| type.save_safetensors(file, { a: a }) }

    private

    # A permutation when `count` is `limit`, since the multiplier is a prime larger than any size.
    def scattered(count, limit) = xm::Int64.new(count).seq * 2_147_483_647 % limit

    def laid_out(dtype, seed, rows = @rows, columns = @columns, &change)
      base = ->(*extents) { @finish[(change || :itself.to_proc).call(noise(dtype, seed, extents))] }
      case @layout
      when "contiguous" then base[rows, columns]
      when "transposed" then base[columns, rows].transpose
      when "sliced" then base[rows, 2 * columns][true, (0..) % 2]
      when "indexed" then base[rows, columns][@finish[scattered(rows, rows)], true]
      end
    end

    # From integer arithmetic, so that both libraries get the same data. It is done in place, because Numo's
    # temporaries would take much of a run.
    def noise(dtype, seed, extents)
      index = xm::Int64.new(*extents).seq
      hashed = ((((index * 31).inplace + 7919) * index + seed * 104_729) % 1_000_003).out_of_place!
      return (hashed % 2).eq(1) if dtype == xm::Bit
      return dtype.cast(hashed % 100 + 1) if [xm::Int32, xm::RObject].include?(dtype)

      fractions = dtype.cast(hashed + 1) / 1_000_005.0
      dtype == xm::DComplex ? fractions * Complex(0.6, 0.8) : fractions
    end
  end
end
