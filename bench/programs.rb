# frozen_string_literal: true

# Six programs that no tuning has seen, in double precision and integers, with masks and odd sizes. They are for the
# workload runner's `--file`; programs.py has them for the Python libraries.

def doubles(seed, *shape) = XM::DFloat.cast(noise(seed, *shape))

workload :life, gpu: [3001], cpu: [701] do |n|
  board = XM::Int32.cast(noise(1, n, n).lt(0.35))
  lambda do
    6.times do
      rows = board[0..-3, true] + board[1..-2, true] + board[2..-1, true]
      block = rows[true, 0..-3] + rows[true, 1..-2] + rows[true, 2..-1]
      board[1..-2, 1..-2] = XM::Int32.cast(block.eq(3) | (block.eq(4) & board[1..-2, 1..-2].eq(1)))
    end
    [board]
  end
end

workload :lookback_option, gpu: [251, 100_003], cpu: [251, 5003] do |days, paths|
  shocks = doubles(1, days, paths) - 0.5
  lambda do
    prices = 100.0 * M.exp((shocks * 0.04 + 0.0001).cumsum(axis: 0))
    [prices.max(axis: 0) - prices[-1, true]]
  end
end

workload :nearest_city, gpu: [200_003, 257], cpu: [10_007, 97] do |places, cities|
  latitude, longitude = [1, 2].map { |seed| doubles(seed, places, 1) }
  city_latitude, city_longitude = [3, 4].map { |seed| doubles(seed, cities) }
  lambda do
    chord = M.sin((latitude - city_latitude) * 0.5)**2 +
            M.cos(latitude) * M.cos(city_latitude) * M.sin((longitude - city_longitude) * 0.5)**2
    [12_742.0 * M.asin(M.sqrt(chord.min(axis: 1)))]
  end
end

workload :edges, gpu: [3001, 4003], cpu: [701, 1003] do |height, width|
  image = XM::UInt8.cast(noise(1, height, width, 3) * 255)
  lambda do
    red, green, blue = Array.new(3) { |channel| XM::Int32.cast(image[true, true, channel]) }
    grey = (red * 77 + green * 150 + blue * 29) >> 8
    strength = (grey[1..-2, 2..-1] - grey[1..-2, 0..-3]).abs + (grey[2..-1, 1..-2] - grey[0..-3, 1..-2]).abs
    [XM::UInt8.cast(strength.clip(0, 255) * XM::Int32.cast(strength.gt(40)))]
  end
end

workload :page_rank, gpu: [1_000_003, 7], cpu: [100_003, 7] do |pages, links|
  sources = XM::Int64.cast(doubles(1, pages * links) * (pages - 1))
  start = doubles(2, pages)
  lambda do
    [5.times.inject(start) { |rank, _| 0.15 + rank[sources].reshape(pages, links).sum(axis: 1) * (0.85 / links) }]
  end
end

workload :standardise, gpu: [300_007, 67], cpu: [20_011, 67] do |rows, columns|
  table = doubles(1, rows, columns)
  lambda do
    present = XM::DFloat.cast(table.gt(0.1))
    count = present.sum(axis: 0)
    centred = (table - (table * present).sum(axis: 0) / count) * present
    [(centred / M.sqrt((centred * centred).sum(axis: 0) / count)).clip(-1.5, 1.5)]
  end
end
