# frozen_string_literal: true

# Solves Poisson's equation on the unit square by conjugate gradients, with no matrix but a function that applies it.
# The answer is known, so the error can be shown: it falls fourfold when the size is doubled.
require "fumo"
require "optparse"

# Solves A x = b, where the block multiplies by a symmetric positive definite A. Sums are Fumo::Scalars, so only the
# test for convergence waits for the GPU.
def conjugate_gradient(b, tolerance:, limit:)
  x = b.new_zeros
  residual = direction = b
  norm = (b * b).sum
  goal = tolerance**2 * norm.to_f
  limit.times do |iteration|
    return [x, iteration] if norm <= goal

    product = yield direction
    step = norm / (direction * product).sum
    x += direction * step
    residual -= product * step
    before = norm
    norm = (residual * residual).sum
    direction = residual + direction * (norm / before)
  end
  abort "No convergence in #{limit} iterations"
end

# Minus the five-point Laplacian, on a grid whose border is 0.
def stiffness(u)
  result = u.new_zeros
  neighbours = u[0..-3, 1..-2] + u[2..-1, 1..-2] + u[1..-2, 0..-3] + u[1..-2, 2..-1]
  result[1..-2, 1..-2] = (4 * u[1..-2, 1..-2] - neighbours) * (u.shape[0] - 1)**2
  result
end

options = { size: 512, tolerance: 1e-9 }
parser = OptionParser.new("Usage: conjugate_gradient.rb [options]") do |rules|
  rules.on("--size CELLS", Integer, "Along each side, 2 or more (512)")
  rules.on("--tolerance RESIDUAL", Float, "Relative to the right-hand side (1e-9)")
end
abort parser.help if parser.parse(ARGV, into: options).any? || options[:size] < 2

x = Fumo::DFloat.linspace(0, 1, options[:size] + 1)[true, :new]
y = x.transpose
growth = Fumo::NMath.exp(x + y)
exact = x * (1 - x) * y * (1 - y) * growth
source = exact.new_zeros
source[1..-2, 1..-2] = (2 * x * y * (3 - x - y - x * y) * growth)[1..-2, 1..-2]

solution, iterations = conjugate_gradient(source, tolerance: options[:tolerance], limit: source.size) { stiffness(_1) }
puts "Converged in #{iterations} iterations; the largest error is #{format("%.3e", (solution - exact).abs.max)}"
