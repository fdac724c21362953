# frozen_string_literal: true

# Times four of Rumale's estimators on 100,000 x 100 values. It needs the rumale and numo-linalg-alt gems, and runs on
# whichever Numo they were built for:
#
#   ruby bench/rumale.rb [NAME...]        the real Numo
#   fumo run bench/rumale.rb [NAME...]    Fumo
#
# Each line has the seconds of the first fit, the best seconds and CPU seconds, and a digest of the model.
require "benchmark"
require "numo/linalg"
require "rumale"

SAMPLES = 100_000
FEATURES = 100
CLASSES = 10
FITS = Integer(ENV.fetch("FITS", 3))

# Ruby's generator gives both libraries the same numbers.
def uniform(random, *shape)
  Numo::DFloat.cast(Numo::UInt32.from_binary(random.bytes(4 * shape.inject(:*)), shape)) / 2.0**32
end

random = Random.new(1)
labels = Numo::Int32.new(SAMPLES).seq % CLASSES
centres = uniform(random, CLASSES, FEATURES)
samples = centres[labels, true] + 4 * uniform(random, SAMPLES, FEATURES) - 2.5
samples = Numo::DFloat.from_binary(samples.to_binary, samples.shape).dup

fits = {
  "KMeans" => -> { Rumale::Clustering::KMeans.new(n_clusters: CLASSES, random_seed: 1).fit(samples).cluster_centers },
  "LogisticRegression" => -> { Rumale::LinearModel::LogisticRegression.new.fit(samples, labels).weight_vec },
  "PCA" => -> { Rumale::Decomposition::PCA.new(n_components: CLASSES, random_seed: 1).fit(samples).components },
  "MLPClassifier" => lambda do
    model = Rumale::NeuralNetwork::MLPClassifier.new(max_iter: 1, random_seed: 1)
    model.fit(samples, labels).predict_proba(samples[0...100, true])**2
  end
}

(ARGV.empty? ? fits : fits.slice(*ARGV)).each do |name, fit|
  digest = nil
  times = Array.new(FITS) { Benchmark.measure { digest = fit.call.abs.sum } }
  puts format("%<name>-20s first %<first>7.3f  best %<best>7.3f  cpu %<cpu>7.3f  digest %<digest>.6g",
              name: name, first: times.first.real, best: times.map(&:real).min, cpu: times.map(&:total).min,
              digest: digest)
end
