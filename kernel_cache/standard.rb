# frozen_string_literal: true

# The work that `fumo warm` readies when it is given no manifest: what a first session does one step at a time. Longer
# expressions fuse into kernels of their own, which only a recording can know. After a change here, run
#
#   bin/fumo record -o kernel_cache/standard.fumo -- ruby kernel_cache/standard.rb

require "fumo"

def computed(array) = array.tap { Fumo.eval(array) }

def each_result(*results) = results.each { |result| Fumo.eval(result) }

[Fumo::SFloat, Fumo::DFloat, Fumo::Int32, Fumo::Int64].each do |type|
  a, b = Array.new(2) { computed(type.new(100_000).seq(1)) }
  matrix = computed(type.new(1000, 500).seq)
  row = computed(type.new(500).seq)

  each_result(type.zeros(100_000), type.new(100_000).seq, matrix.transpose.dup, -a, a.abs, a > 1, a > b, a.eq(b))
  %i[+ - *].each { |operator| each_result(a.send(operator, b), a.send(operator, 2), matrix.send(operator, row)) }
  each_result(a * 2 + 1, a * 2 + b, a * b + a, *[Fumo::SFloat, Fumo::DFloat].map { |other| other.cast(a) })
  %i[sum min max].each { |name| each_result(a.send(name), matrix.send(name, axis: 0), matrix.send(name, axis: 1)) }
  each_result(a.argmax, a.sort, a.sort_index, a.cumsum, a[(a > 1).where].dup, type.new(100_000).rand(10))
  next unless [Fumo::SFloat, Fumo::DFloat].include?(type)

  each_result(a / b, a / 2, a**2, a.mean, a.var, a.stddev, a.dot(b), matrix.dot(row), matrix.mean(axis: 0))
  each_result(type.new(100_000).rand, type.new(100_000).rand_norm, Fumo::Int32.cast(a))
  each_result(*%i[sqrt exp log sin cos tanh].map { |name| Fumo::NMath.send(name, a) })
end
