# frozen_string_literal: true

# Trains a small convolutional network to tell four shapes apart, in noisy pictures that it draws itself.
# Usage: convnet.rb [STEPS]
require "fumo"

F = Fumo::SFloat
SIDE = 24
BATCH = 64
CLASSES = 4

# Discs, rings, squares and crosses of random sizes, in random places.
module Pictures
  module_function

  # Returns the images, and their classes as rows with a single 1.
  def draw(count)
    labels = F.new(count, 1).rand(CLASSES).floor.eq(F.new(CLASSES).seq)
    across, down = [[SIDE], [SIDE, 1]].map { |shape| (F.new(*shape).seq - uniform(count, 8, SIDE - 8)).abs }
    shapes = outlines(across, down, uniform(count, 4, 7))
    ink = shapes.each_with_index.map { |shape, label| shape & labels[true, label].reshape(count, 1, 1, 1) }.inject(:|)
    [F.cast(ink) + F.new(count, 1, SIDE, SIDE).rand_norm(0, 0.4), F.cast(labels)]
  end

  def outlines(across, down, radius)
    distance = Fumo::NMath.hypot(across, down)
    square = (across < radius) & (down < radius)
    [distance < radius, (distance - radius).abs < 1, square, square & ((across < 1) | (down < 1))]
  end

  def uniform(count, low, high) = F.new(count, 1, 1, 1).rand(low, high)
end

# Convolution, batch normalisation, ReLU and max pooling.
class Block
  AXIS = [0, 2, 3].freeze

  def initialize(inputs, outputs)
    @filters = F.new(outputs, inputs, 3, 3).rand_norm(0, Math.sqrt(2.0 / (9 * inputs)))
    @gamma = F.ones(outputs)
    @beta = F.zeros(outputs)
    @running = { running_mean: F.zeros(outputs), running_var: F.ones(outputs) }
    @saved = { mean: F.new(outputs), inv_std: F.new(outputs) }
  end

  def parameters = [@filters, @gamma, @beta]

  def statistics = @running.values

  def predict(x)
    x.conv(@filters, pad: 1).fixed_batch_norm(@gamma, @beta, *statistics, axis: AXIS).clip(0, nil).max_pool(2)
  end

  def forward(x)
    @input = x
    @convolved = x.conv(@filters, pad: 1)
    @active = @convolved.batch_norm(@gamma, @beta, axis: AXIS, **@running, **@saved).clip(0, nil)
    @output = @active.max_pool(2)
  end

  # Returns the gradients for the input and for the parameters. One that nobody uses is never computed.
  def backward(gradient)
    gradient = @active.max_pool_backward(@output, gradient, 2) * (@active > 0)
    gradient, for_gamma, for_beta = @convolved.batch_norm_backward(@gamma, gradient, axis: AXIS, **@saved)
    for_filters = @input.conv_grad_w(gradient, @filters.shape, pad: 1)
    [gradient.conv_transpose(@filters, pad: 1), [for_filters, for_gamma, for_beta]]
  end
end

# Three blocks, the mean of each channel, and a linear layer. It learns by gradient descent with momentum.
class Network
  CHANNELS = [1, 16, 32, 32].freeze
  LAST_SIDE = SIDE / 8
  RATE = 0.05
  MOMENTUM = 0.9

  def initialize
    @blocks = CHANNELS.each_cons(2).map { |inputs, outputs| Block.new(inputs, outputs) }
    @weights = F.new(CHANNELS.last, CLASSES).rand_norm(0, 0.1)
    @bias = F.zeros(CLASSES)
    @parameters = [*@blocks.flat_map(&:parameters), @weights, @bias]
    @velocities = @parameters.map(&:new_zeros)
  end

  def accuracy(images, labels)
    maps = @blocks.inject(images) { |x, block| block.predict(x) }
    F.cast(scores(maps.avg_pool(LAST_SIDE)).argmax(axis: 1).eq(labels.argmax(axis: 1))).mean.to_f
  end

  # Takes one step, and returns the loss before it.
  def train(images, labels)
    maps = @blocks.inject(images) { |x, block| block.forward(x) }
    means = maps.avg_pool(LAST_SIDE)
    logits = scores(means)
    loss = (logits.logsumexp(axis: 1) - (logits * labels).sum(axis: 1)).mean
    descend(gradients(maps, means, (logits.softmax - labels) / labels.shape[0]))
    Fumo.eval(loss, *@parameters, *@velocities, *@blocks.flat_map(&:statistics))
    loss
  end

  private

  def rows(means) = means.reshape(true, CHANNELS.last)

  def scores(means) = rows(means).dot(@weights) + @bias

  def gradients(maps, means, for_logits)
    gradient = maps.avg_pool_backward(means, for_logits.dot(@weights.transpose).reshape(*means.shape), LAST_SIDE)
    @blocks.reverse.inject([rows(means).transpose.dot(for_logits), for_logits.sum(axis: 0)]) do |later, block|
      gradient, own = block.backward(gradient)
      own + later
    end
  end

  def descend(gradients)
    @parameters.zip(@velocities, gradients) do |parameter, velocity, gradient|
      velocity.store(MOMENTUM * velocity + gradient)
      parameter.store(parameter - RATE * velocity)
    end
  end
end

steps = Integer(ARGV.fetch(0, 200))
Fumo::NArray.srand(1)
network = Network.new
puts "Back end: #{Fumo.backend}"
(1..steps).each_slice([steps / 10, 1].max) do |round|
  started = Process.clock_gettime(Process::CLOCK_MONOTONIC, :float_millisecond)
  loss = round.map { network.train(*Pictures.draw(BATCH)) }.sum(&:to_f) / round.size
  time = (Process.clock_gettime(Process::CLOCK_MONOTONIC, :float_millisecond) - started) / round.size
  puts format("step %<step>4d: loss %<loss>.4f, %<time>.1f ms a step", step: round.last, loss: loss, time: time)
end
puts format("Accuracy on new pictures: %.1f%%", 100 * network.accuracy(*Pictures.draw(1024)))
