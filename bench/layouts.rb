#!/usr/bin/env ruby
# frozen_string_literal: true

# Times single operations on awkward views and shapes, from stored inputs to a stored result, against a copy of as many
# bytes and beside CuPy if it is installed. Sorts are held against one flat sort. The worst come first.

require "json"
require "optparse"

options = { python: "python3", rows: 40, types: %w[HFloat SFloat DFloat] }
OptionParser.new do |flags|
  flags.on("--elements N", Integer, "in each input (2**24 on a GPU, 2**20 without)")
  flags.on("--only PATTERN", Regexp, "the cases whose lines match")
  flags.on("--types NAMES", Array, "HFloat,SFloat,DFloat")
  flags.on("--rows N", Integer, "how many cases to list (40)")
  flags.on("--python COMMAND", "the Python that has CuPy (python3)")
end.parse!(into: options)

require "fumo"

# The cases, whose names layouts.py knows too.
module LayoutBench
  # Each takes the shape that the view is to have, and a block that makes a stored array of any shape.
  VIEWS = {
    contiguous: ->(shape, &make) { make[shape] },
    transposed: ->(shape, &make) { make[shape.reverse].transpose },
    reversed: ->(shape, &make) { make[shape].reverse },
    offset: ->(shape, &make) { make[shape.map(&:succ)][*[1..] * shape.size] },
    stepped: ->(shape, &make) { make[[*shape[..-2], shape[-1] * 2]][false, (0..).step(2)] },
    indexed: ->(shape, &make) { make[shape][LayoutBench.shuffle(shape[0]), false] }
  }.freeze

  # Each takes the view, a permutation of its first axis, and an array of its shape to write to.
  OPERATIONS = {
    map: ->(x, _, _) { x * 2 + 1 },
    cast: ->(x, _, _) { Fumo::Int32.cast(x) },
    sum: ->(x, _, _) { x.sum(keepdims: true) },
    argmax_first: ->(x, _, _) { x.argmax(axis: 0) },
    argmax_last: ->(x, _, _) { x.argmax(axis: -1) },
    cumsum_first: ->(x, _, _) { x.cumsum(axis: 0) },
    cumsum_last: ->(x, _, _) { x.cumsum(axis: -1) },
    sort: ->(x, _, _) { x.sort(axis: -1) },
    gather: ->(x, order, _) { x[order, false].dup },
    scatter: ->(x, order, target) { target.tap { target[order, false] = x } }
  }.freeze

  Case = Struct.new(:operation, :view, :shape, :type, :seconds, :floor, :peer) do
    def to_s = format("%-12<operation>s %-10<view>s %-7<type>s %-14<size>s", **to_h, size: shape.join("x"))

    # A step of two uses half of every sector, and each list of rows has to be read too.
    def bytes(input, result, list)
      lists = [view == :indexed, %i[gather scatter].include?(operation)].count(true)
      input.byte_size * (view == :stepped ? 2 : 1) + result.byte_size + lists * list.byte_size
    end
  end

  class << self
    def shuffle(count) = (Fumo::Int64.new(count).seq * 1_000_003 % count).tap { |order| Fumo.eval(order) }

    def shapes(elements)
      side = Integer.sqrt(elements)
      edge = Math.cbrt(elements).round
      [[side, side], [side - 3, side + 3], [elements / 3, 3], [3, elements / 3], [edge - 5, edge + 1, edge + 7]]
    end

    def operations(rank)
      axis_sets = (1...rank).flat_map { |count| (0...rank).to_a.combination(count).to_a }
      OPERATIONS.merge(axis_sets.to_h { |axes| [:"sum_#{axes.join}", ->(x, _, _) { x.sum(axis: axes) }] })
    end

    def cases(elements, types)
      types.product(shapes(elements), VIEWS.keys).flat_map do |type, shape, view|
        operations(shape.size).keys.map { |operation| Case.new(operation, view, shape, type) }
      end
    end

    # The cases share their view, shape and type.
    def measure(cases, bytes_per_second)
      type = Fumo.const_get(cases[0].type)
      shape = cases[0].shape
      x = VIEWS[cases[0].view].call(shape) { |base| type.new(base).rand.tap { |array| Fumo.eval(array) } }
      others = [shuffle(shape[0]), type.zeros(shape)]
      cases.each do |kase|
        step = -> { operations(shape.size)[kase.operation].call(x, *others) }
        kase.seconds = time(&step)
        bytes = kase.bytes(x, step.call, others[0])
        kase.floor = kase.operation == :sort ? flat_sort(x, bytes_per_second) : bytes / bytes_per_second
      end
    end

    # On a GPU this is CUB's radix sort of as many keys, once the passes that make and undo the keys are taken off.
    def flat_sort(array, bytes_per_second)
      flat = array.flatten.dup.tap { |copy| Fumo.eval(copy) }
      time { flat.sort } - (Fumo.backend == :cuda ? 4 * flat.byte_size / bytes_per_second : 0)
    end

    def bandwidth(elements)
      x = Fumo::SFloat.new(elements).rand.tap { |array| Fumo.eval(array) }
      2 * x.byte_size / time { -x }
    end

    def time(count = 4)
      Array.new(4) do
        GC.start(full_mark: false)
        Fumo.synchronize
        start = Process.clock_gettime(Process::CLOCK_MONOTONIC)
        count.times { Fumo.eval(yield) }
        Fumo.synchronize
        (Process.clock_gettime(Process::CLOCK_MONOTONIC) - start) / count
      end.min
    end

    def ask_peer(python, cases)
      IO.popen([python, File.join(__dir__, "layouts.py")], "r+") do |peer|
        next unless peer.gets

        cases.each do |kase|
          peer.puts(JSON.generate(kase.to_h))
          kase.peer = Float(peer.gets || abort("CuPy failed"))
        end
      end
    end

    def report(title, cases, rows, limit, &ratio)
      ranked = cases.sort_by(&ratio).reverse
      mean = Math.exp(cases.sum { |kase| Math.log(ratio[kase]) } / cases.size)
      printf("\nTime over %<title>s: geometric mean %<mean>.2f; %<over>d of %<all>d are over %<limit>d\n",
             title:, mean:, limit:, over: cases.count { |kase| ratio[kase] > limit }, all: cases.size)
      ranked.first(rows).each do |kase|
        printf("%<kase>s %9.1<us>f us %7.2<ratio>f\n", kase:, us: kase.seconds * 1e6, ratio: ratio[kase])
      end
    end
  end
end

elements = options[:elements] || 2**(Fumo.backend == :cuda ? 24 : 20)
cases = LayoutBench.cases(elements, options[:types]).select { |kase| kase.to_s.match?(options[:only] || //) }
abort "No case matches." if cases.empty?
bandwidth = LayoutBench.bandwidth(elements * 4)
printf("%<backend>s copies %<rate>.0f GB/s\n", backend: Fumo.backend, rate: bandwidth / 1e9)
cases.chunk { |kase| [kase.view, kase.shape, kase.type] }.each { |_, alike| LayoutBench.measure(alike, bandwidth) }
["a flat sort's", "a copy's"].zip(cases.partition { |kase| kase.operation == :sort }) do |title, some|
  LayoutBench.report(title, some, options[:rows], 2) { |kase| kase.seconds / kase.floor } if some.any?
end
LayoutBench.ask_peer(options[:python], cases) if Fumo.backend == :cuda
LayoutBench.report("CuPy's", cases, options[:rows], 1) { |kase| kase.seconds / kase.peer } if cases[0].peer
