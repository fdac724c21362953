# frozen_string_literal: true

require "digest"

# A seeded random program of expressions, views, overlapping writes and collections, on any Numo-like namespace.
class RandomProgram
  SHAPES = [[5000], [70, 90], [9, 8, 75], [3, 4100], [2100, 3], [6, 7], [130, 130]].freeze
  STEPS = %i[combine combine normalise function write_shifted write_row write_picked update copy read collect].freeze

  def initialize(namespace, seed, collects: true)
    @xm = namespace
    @random = Random.new(seed)
    @collects = collects
    @digests = []
    type = pick([@xm::SFloat, @xm::DFloat])
    shape = pick(SHAPES)
    @arrays = Array.new(3) { |i| type.cast((@xm::Int32.new(*shape).seq * (37 + i)) % 101) / 97 }
  end

  # A digest of each array that the program read.
  def run
    (8 + @random.rand(12)).times { send(pick(STEPS)) }
    @arrays.each { |array| read(array) }
    @digests
  end

  private

  def pick(list) = list[@random.rand(list.size)]
  def any = pick(@arrays)
  def axis = @random.rand(@arrays[0].ndim)
  def keep(array) = @arrays[@random.rand(@arrays.size)] = array
  def operator = pick(%i[+ - *])
  def along(axis, subscript) = Array.new(@arrays[0].ndim) { |i| i == axis ? subscript : true }
  def view = pick([any, any, any.reverse(axis)])

  def combine = keep(view.send(operator, pick([view, @random.rand])))
  def function = keep(@xm::NMath.send(pick(%i[tanh sin erf]), view))
  def copy = keep(pick([any.dup, any.reverse(axis)]))
  def update = any.inplace.send(operator, view)
  def read(array = any) = @digests << Digest::SHA256.hexdigest(array.clip(-1e30, 1e30).to_a.inspect)
  def collect = @collects && GC.start(full_mark: false)

  def normalise
    array = view
    keep(array - array.send(pick(%i[sum mean max]), axis: pick([axis, nil]), keepdims: true))
  end

  def write_shifted
    target = any
    at = axis
    target[*along(at, 1..)] = pick([target, any])[*along(at, 0..-2)].send(operator, target[*along(at, 1..)])
  end

  def write_row
    at = axis
    to, from = Array.new(2) { @random.rand(@arrays[0].shape[at]) }
    any[*along(at, to..to)] = any[*along(at, from..from)] * 0.5
  end

  def write_picked
    at = axis
    to, from = Array.new(2) { Array.new(3) { @random.rand(@arrays[0].shape[at]) } }
    any[*along(at, to)] = any[*along(at, from)] + 1
  end
end
