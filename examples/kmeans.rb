# frozen_string_literal: true

# Clusters the rows of a .npy file or a text table, or else made-up blobs, by Lloyd's algorithm with k-means++ seeding.
require "fumo"
require "optparse"

# [point, centre]. The differences are never stored: they fuse into the sum.
def squared_distances(points, centres) = ((points[true, :new, true] - centres[:new, true, true])**2).sum(axis: 2)

# Each new centre is the best of a few points, drawn with odds that grow with their distance from the centres so far.
def seed_centres(points, count, random)
  chosen = [random.rand(points.shape[0])]
  nearest = squared_distances(points, points[chosen, true])[true, 0]
  while chosen.size < count
    odds = nearest.cumsum
    drawn = Array.new(2 + Math.log(count).to_i) { (odds < odds[-1] * random.rand).count_true.to_i }
    trials = Fumo::DFloat.minimum(nearest[true, :new], squared_distances(points, points[drawn, true]))
    best = trials.sum(axis: 0).argmin.to_i
    chosen << drawn[best]
    nearest = trials[true, best]
  end
  points[chosen, true].dup
end

# A centre that no point is nearest to stays where it is.
def recentre(points, centres, labels)
  members = Fumo::DFloat.cast(labels.eq(Fumo::Int32.new(centres.shape[0], 1).seq))
  sizes = members.sum(axis: 1, keepdims: true)
  (members.dot(points) + centres * sizes.eq(0)) / sizes.clip(1, nil)
end

def cluster(points, centres, limit)
  labels = squared_distances(points, centres).argmin(axis: 1)
  limit.times do |iteration|
    centres = recentre(points, centres, labels)
    before = labels
    labels = squared_distances(points, centres).argmin(axis: 1)
    return [centres, labels, "Settled after #{iteration + 1} iterations"] if labels == before
  end
  [centres, labels, "Stopped after #{limit} iterations"]
end

def blobs(count, clusters)
  middles = Fumo::DFloat.new(clusters, 4).rand(-10, 10)
  middles[Fumo::Int32.new(count).rand(clusters), true] + Fumo::DFloat.new(count, 4).rand_norm
end

def read_points(path, skip)
  path.end_with?(".npy") ? Fumo::DFloat.load_npy(path) : Fumo::DFloat.parse(File.read(path), skip: skip, split3d: nil)
rescue ArgumentError, Fumo::FormatError, SystemCallError => e
  abort e.message
end

options = { clusters: 8, points: 1_000_000, iterations: 100, seed: 1, skip: 0 }
parser = OptionParser.new("Usage: kmeans.rb [options] [POINTS.npy | POINTS.csv]") do |rules|
  rules.on("--clusters COUNT", Integer, "(8)")
  rules.on("--points COUNT", Integer, "How many to make up when there is no file (1000000)")
  rules.on("--iterations LIMIT", Integer, "(100)")
  rules.on("--seed SEED", Integer, "(1)")
  rules.on("--skip LINES", Integer, "At the top of a text table (0)")
  rules.on("--labels LABELS.npy", "Where to save each point's cluster")
end
path, extra = parser.parse(ARGV, into: options)
abort parser.help if extra || options[:clusters] < 1

Fumo::NArray.srand(options[:seed])
points = path ? read_points(path, options[:skip]) : blobs(options[:points], options[:clusters])
unless points.ndim == 2 && points.shape[0] >= options[:clusters] && points.isfinite.all?
  abort "The points must be a table of finite numbers, with at least #{options[:clusters]} rows"
end

start = seed_centres(points, options[:clusters], Random.new(options[:seed]))
centres, labels, outcome = cluster(points, start, options[:iterations])
puts "#{outcome}; the squared distances add up to #{((points - centres[labels, true])**2).sum.round(3)}"
labels.bincount(minlength: options[:clusters]).to_a.zip(centres.to_a) do |size, centre|
  puts "#{size} points around #{centre.map { |value| value.round(3) }}"
end
labels.save_npy(options[:labels]) if options[:labels]
