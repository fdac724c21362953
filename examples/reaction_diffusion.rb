# frozen_string_literal: true

# Grows a pattern by the Gray-Scott equations, in which v feeds on u while both diffuse, and writes v as a PNG picture.
require "fumo"
require "optparse"
require "zlib"

U_DIFFUSION = 0.16
V_DIFFUSION = 0.08
INSIDE = [1..-2, 1..-2].freeze

def laplacian(field)
  field[0..-3, 1..-2] + field[2..-1, 1..-2] + field[1..-2, 0..-3] + field[1..-2, 2..-1] - 4 * field[*INSIDE]
end

# One explicit Euler step. The border keeps u = 1 and v = 0.
def advance(u, v, feed:, kill:)
  reaction = u[*INSIDE] * v[*INSIDE]**2
  u[*INSIDE] += U_DIFFUSION * laplacian(u) - reaction + feed * (1 - u[*INSIDE])
  v[*INSIDE] += V_DIFFUSION * laplacian(v) + reaction - (feed + kill) * v[*INSIDE]
end

# Drops of v in a dish of u.
def seeded_dish(size)
  u = Fumo::SFloat.ones(size, size)
  v = Fumo::SFloat.zeros(size, size)
  random = Random.new(1)
  (1 + size**2 / 4000).times do
    drop = Array.new(2) { random.rand(1..(size - 9)).then { |start| start...(start + 8) } }
    u[*drop] = 0.5
    v[*drop] = 0.25
  end
  [u, v]
end

# From deep blue at 0, through teal, to cream at 0.4.
def colours(v)
  level = (v / 0.4).clip(0, 1)[false, :new]
  Fumo::UInt8.cast(Fumo::SFloat[10, 20, 60] + Fumo::SFloat[245, 225, 150] * level**Fumo::SFloat[2.2, 1, 0.6])
end

def png(pixels)
  height, width, = pixels.shape
  # Each row starts with the number of its filter, and 0 is none.
  rows = Fumo::UInt8.hstack([Fumo::UInt8.zeros(height, 1), pixels.reshape(height, width * 3)])
  chunks = { "IHDR" => [width, height, 8, 2, 0, 0, 0].pack("NNC5"), "IDAT" => Zlib.deflate(rows.to_binary),
             "IEND" => "" }
  chunks.sum("\x89PNG\r\n\x1A\n".b) { |name, data| [data.size, name, data, Zlib.crc32(name + data)].pack("Na4a*N") }
end

options = { size: 512, steps: 10_000, feed: 0.055, kill: 0.062 }
parser = OptionParser.new("Usage: reaction_diffusion.rb [options] PICTURE.png") do |rules|
  rules.on("--size PIXELS", Integer, "Of each side, 10 or more (512)")
  rules.on("--steps COUNT", Integer, "(10000)")
  rules.on("--feed RATE", Float, "0.055, the default, gives coral; 0.035 gives spots")
  rules.on("--kill RATE", Float, "(0.062)")
end
picture, extra = parser.parse(ARGV, into: options)
abort parser.help if picture.nil? || extra || options[:size] < 10

u, v = seeded_dish(options[:size])
options[:steps].times { advance(u, v, **options.slice(:feed, :kill)) }
File.binwrite(picture, png(colours(v)))
puts "Mean of v after #{options[:steps]} steps: #{v.mean.round(6)}. Wrote #{picture}"
