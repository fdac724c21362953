# frozen_string_literal: true

require_relative "test_helper"

# Arguments that change an array under a call, and Ruby's collector, threads and Ractors.
class RobustnessTest < Minitest::Test
  # A number whose conversion first runs the block.
  def meddler(value, &meddle)
    Class.new(Numeric) do
      %i[to_int to_f].each { |name| define_method(name) { value.public_send(name).tap { meddle.call } } }
    end.new
  end

  def shrinker(array, value) = meddler(value) { array.send(:initialize, 1).fill(0) }

  def test_an_argument_that_shrinks_the_array
    calls = {
      ->(a) { a[[shrinker(a, 40)], 0] } => IndexError,
      ->(a) { a[40, 0] = shrinker(a, 1) } => RuntimeError,
      ->(a) { a[40, true] = [shrinker(a, 1)] } => RuntimeError,
      ->(a) { a.swapaxes(1, shrinker(a, 0)) } => Numo::NArray::DimensionError,
      ->(a) { a.eye(shrinker(a, 1)) } => Numo::NArray::DimensionError
    }
    calls.each { |call, error| assert_raises(error) { call.call(Numo::DFloat.zeros(50, 2)) } }
  end

  def test_an_argument_that_empties_its_own_container
    list = [1, 2, 3]
    list[0] = meddler(7) { list.clear }
    assert_array [7, 0, 0], Numo::Int32.cast(list)
    shape = [meddler(2) { shape.clear }, 3]
    assert_equal [2, 3], Numo::Int32.zeros(shape).shape
    bytes = "a" * 64
    assert_equal [97], Numo::UInt8.from_binary(bytes, [meddler(64) { bytes.clear }]).to_a.uniq
  end

  def test_a_view_of_a_base_that_was_initialized_again
    base = Numo::DFloat.new(50).seq
    view = base[40..]
    assert_raises(RuntimeError) { view.send(:initialize, 2) }
    base.send(:initialize, 2)
    assert_raises(RuntimeError) { view.to_a }
    assert_raises(RuntimeError) { view.fill(1) }
    assert_raises(RuntimeError) { base.freeze.send(:initialize, 9) }
  end

  def test_views_and_scalars_survive_collection_and_compaction
    answers = in_child(<<~RUBY)
      views = Array.new(200) { |i| Fumo::DFloat.new(4).seq(i).freeze[1..] }
      scalars = views.map { |view| view[0] * 1e300 } << Fumo::UInt64.new(#{LARGE}).seq(2**63, 0).max.tap(&:to_i)
      3.times { GC.start }
      GC.verify_compaction_references(toward: :empty) if GC.respond_to?(:verify_compaction_references)
      [views.last.to_a, (views.first.fill(0) rescue $!.message), scalars.values_at(1, -1).map(&:extract_cpu)]
    RUBY
    assert_equal [[200, 201, 202], "cannot write to frozen NArray.", [2e300, 2**63]], answers
  end

  def test_a_disabled_collector_stays_off
    counts = in_child(<<~RUBY)
      GC.disable
      before = GC.count
      40.times { Fumo.eval(Fumo::DFloat.from_binary("\\0" * 8_000_000) + 0) }
      [GC.count - before, GC.enable]
    RUBY
    assert_equal [0, true], counts
  end

  def test_threads_share_the_engine_and_can_be_interrupted
    sums = in_child(<<~RUBY)
      values = Fumo::Int64.new(#{LARGE}).seq
      victim = Thread.new { loop { (values * 2).sum.to_i } }
      workers = Array.new(3) { |k| Thread.new { Array.new(40) { (values + k).max.to_i }.uniq } }
      workers.map(&:value).tap { victim.kill.join } << [values.max.to_i]
    RUBY
    assert_equal [[LARGE - 1], [LARGE], [LARGE + 1], [LARGE - 1]], sums
  end

  def test_ractors_compute_and_share_frozen_arrays
    sums = in_child(<<~RUBY, feature: "fumo/numo")
      shared = Ractor.make_shareable(Numo::Int64.new(100).seq)
      ractors = Array.new(2) { |k| Ractor.new(shared, k) { |array, step| Array.new(500) { (array + step).sum }.uniq } }
      ractors.map { |ractor| ractor.respond_to?(:value) ? ractor.value : ractor.take }
    RUBY
    assert_equal [[4950], [5050]], sums
  end

  def test_eval_takes_arrays_and_numbers_only
    pending = Fumo::DFloat.new(LARGE).seq * 2
    assert_flushes(1) { Fumo.eval(pending, pending.sum, Fumo::DFloat.new(3), Fumo::RObject[1], 2.0) }
    assert_flushes(0) { Fumo.eval(pending) }
    assert_raises(TypeError) { Fumo.eval("pending") }
    assert_includes %i[cpu cuda], Fumo.backend
  end
end
