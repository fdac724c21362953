# frozen_string_literal: true

# Usage: seeds.rb FOLDER
# Writes valid inputs for each fuzzer to start from.
require "fileutils"
require "fumo"

def seed(parser, name) = File.join(FileUtils.mkdir_p(File.join(ARGV.fetch(0), parser)).first, name.to_s)

File.write(seed("cache_entry", 0), "code\nlabel")
File.read(File.expand_path("../../kernel_cache/standard.fumo", __dir__)).scan(/^graph.*?^end\n/m).each do |graph|
  File.write(seed("manifest", graph.sum), "fumo manifest 1\n#{graph}") if graph.size < 1000
end
%i[Bit Int16 HFloat DFloat SComplex].each_with_index do |name, at|
  array = Fumo.const_get(name).ones(*[2, 3, 1].first(1 + at % 3))
  array.save_npy(seed("npy", name))
  Fumo::NArray.save_npz(seed("npz", name), { "a" => array, "b" => array }, compress: at.odd?)
  Fumo::NArray.save_safetensors(seed("safetensors", name), { "a" => array, "b" => array }, metadata: { "k" => "v" })
  File.write(seed("marshal", name), "#{at} 1 #{at % 2} #{array.shape.join(" ")}\n#{"x" * 48}")
end
["1 2 3\n4 5 6\n\n7 8 9\n1 2 3", "[[1.5, -2e3], [nan, inf]]", "a;b\n1,5;2,5 # c", "\"1,000\",2+3i\r\n0x1f,true"]
  .each_with_index { |text, at| File.write(seed("text", at), text) }
