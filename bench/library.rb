#!/usr/bin/env ruby
# frozen_string_literal: true

# Times matrix products, softmax, layer_norm and convolutions, beside PyTorch if it is installed. TF32 is off in both.

require "json"
require "optparse"

options = { python: "python3", seconds: 0.06 }
OptionParser.new do |flags|
  flags.on("--only NAMES", Array, "some of dot, softmax, layer_norm and conv")
  flags.on("--seconds S", Float, "how long to time each case (0.06)")
  flags.on("--python COMMAND", "the Python that has PyTorch (python3)")
  flags.on("--small", "sizes for a CPU, which are the default without a GPU")
end.parse!(into: options)

ENV["FUMO_ALLOW_TF32"] = "0"
require "fumo"

# The cases, which library.py is sent, and Fumo's side of them.
module LibraryBench
  ROW_LENGTHS = [8, 32, 128, 1024, 4096, 16_384, 50_257, 1_000_000].freeze
  # From ResNet-50: image size, input channels, filters, filter size, stride.
  CONVOLUTIONS = [[224, 3, 64, 7, 2], [56, 64, 64, 3, 1], [14, 1024, 256, 1, 1]].freeze
  # Enough for the pool of memory to reach its full size.
  WARM_UPS = 16
  # How far apart the two libraries' checksums may be. Halves that are written out round at each step.
  TOLERANCES = { "HFloat" => 1e-2, "BFloat" => 3e-2, "SFloat" => 1e-4, "DFloat" => 1e-6 }.freeze

  NAMED = {
    "dot" => ->(a, b) { a.dot(b) },
    "softmax" => ->(x) { x.softmax(axis: 1) },
    "layer_norm" => ->(x, gain, bias) { x.layer_norm(gain, bias) },
    "conv" => ->(x, w, stride:, pad:) { x.conv(w, stride: stride, pad: pad) }
  }.freeze

  WRITTEN_OUT = {
    "softmax" => lambda do |x|
      weights = Fumo::NMath.exp(x - x.max(axis: 1, keepdims: true))
      weights / weights.sum(axis: 1, keepdims: true)
    end,
    "layer_norm" => lambda do |x, gain, bias|
      centred = x - x.mean(axis: 1, keepdims: true)
      centred / Fumo::NMath.sqrt((centred * centred).mean(axis: 1, keepdims: true) + 1e-5) * gain + bias
    end
  }.freeze

  class << self
    def cases(small) = products(small ? 512 : 4096) + rows(small ? 2**21 : 2**25) + convolutions(small ? 1 : 32)

    # A case's times in milliseconds, by name and perhaps written out, each with the checksum of its result.
    def run(kase, seconds)
      inputs = kase[:shapes].each_with_index.map { |shape, seed| Fumo.const_get(kase[:dtype]).cast(noise(seed, shape)) }
      Fumo.eval(*inputs)
      forms = { "" => NAMED[kase[:name]], ", written out" => kase[:dtype] == "SFloat" && WRITTEN_OUT[kase[:name]] }
      forms.select { |_, form| form }.transform_values do |form|
        step = -> { form.call(*inputs, **kase[:options]).tap { |result| Fumo.eval(result) } }
        [median_time(step, seconds) * 1e3, checksum(step.call)]
      end
    end

    private

    def kase(name, dtype, *shapes, **options) = { name: name, dtype: dtype, shapes: shapes, options: options }

    def products(size) = TOLERANCES.keys.map { |dtype| kase("dot", dtype, [size, size], [size, size]) }

    def rows(elements)
      sizes = ["SFloat"].product(ROW_LENGTHS) + ["BFloat"].product([1024, 4096])
      sizes.map { |dtype, length| kase("softmax", dtype, [elements / length, length]) } +
        sizes.map { |dtype, length| kase("layer_norm", dtype, [elements / length, length], [length], [length]) }
    end

    def convolutions(batch)
      %w[SFloat HFloat].product(CONVOLUTIONS).map do |dtype, (size, channels, filters, side, stride)|
        kase("conv", dtype, [batch, channels, size, size], [filters, channels, side, side], stride: stride,
                                                                                            pad: side / 2)
      end
    end

    # Values within 0.5 of zero, from integer arithmetic, so that both libraries have the same data.
    def noise(seed, shape)
      i = Fumo::Int64.new(shape.inject(:*)).seq
      (Fumo::SFloat.cast((i * i * 31 + i * 7919 + seed * 104_729) % 1_000_003) / 1_000_003.0 - 0.5).reshape(*shape)
    end

    # Weighted by position, so that an element in the wrong place shows.
    def checksum(result) = (Fumo::DFloat.cast(result.flatten)**2 * (noise(7, [result.size]) + 0.5)).sum.to_f

    def median_time(step, seconds)
      estimate = Array.new(WARM_UPS) { time(step, 2) }.min
      count = (seconds / 5 / estimate).ceil.clamp(2, 1000)
      Array.new(5) { time(step, count) }.sort[2]
    end

    def time(step, count)
      start = Process.clock_gettime(Process::CLOCK_MONOTONIC)
      count.times { step.call }
      Fumo.synchronize
      (Process.clock_gettime(Process::CLOCK_MONOTONIC) - start) / count
    end
  end
end

# The two take turns, case by case, so that both find the device equally warm.
peer = begin
  IO.popen([options[:python], File.join(__dir__, "library.py"), Fumo.backend.to_s, options[:seconds].to_s], "r+")
rescue SystemCallError
  nil
end
peer_name = peer&.gets&.chomp
puts "Fumo #{Fumo::VERSION} on #{Fumo.backend}, #{peer_name ? "beside #{peer_name}" : "with no PyTorch to compare"}"

ROW = "%-24<name>s %-7<dtype>s %-28<shapes>s %9<fumo>s %10<peer>s %6<ratio>s%<note>s\n"
printf(ROW, name: "", dtype: "", shapes: "", fumo: "Fumo ms", peer: "PyTorch ms", ratio: "ratio", note: "")
cases = LibraryBench.cases(options[:small] || Fumo.backend == :cpu)
cases.select! { |kase| options[:only].include?(kase[:name]) } if options[:only]
agreed = cases.flat_map do |kase|
  results = LibraryBench.run(kase, options[:seconds])
  peer.puts(JSON.generate(kase)) if peer_name
  peer_time, peer_sum = peer_name && JSON.parse(peer.gets || abort("PyTorch failed"))
  results.map do |form, (time, sum)|
    agrees = !peer_sum || (sum - peer_sum).abs <= LibraryBench::TOLERANCES[kase[:dtype]] * peer_sum
    printf(ROW, name: kase[:name] + form, dtype: kase[:dtype], fumo: format("%.4f", time),
                shapes: kase[:shapes].first(2).map { |shape| shape.join("x") }.join(" "),
                peer: peer_time && format("%.4f", peer_time), ratio: peer_time && format("%.2f", time / peer_time),
                note: agrees ? "" : "  checksums differ: #{sum} and #{peer_sum}")
    $stdout.flush
    agrees
  end
end
peer&.close
exit agreed.all?
