# frozen_string_literal: true

require_relative "test_helper"
require "tmpdir"

# Loops settle: they stop planning and compiling, stay linear, and hold on to little memory.
class LoopsTest < Minitest::Test
  D = Fumo::DFloat

  def assert_settles(turns = 40, &turn)
    10.times(&turn)
    assert_compiles(0) { (10...turns).each(&turn) }
  end

  def test_a_changing_scalar_reuses_the_plan
    x = stored(D.new(LARGE).seq)
    3.times { ((x * 0.5) + 1).max.to_f }
    counts = stats_during { assert_equal ((LARGE - 1) * 0.25) + 3, ((x * 0.25) + 3).max.to_f }
    assert_equal [0, 0], counts.values_at(:plans, :compiles)
  end

  def test_changing_offsets_and_lengths_stop_planning
    x = stored(D.new(LARGE).seq)
    turn = lambda { |i|
      assert_equal (i * 3)..(20_000 + (i * 7)), Range.new(*x[(i * 3)..(20_000 + (i * 7))].minmax.map(&:to_i))
    }
    10.times(&turn)
    assert_equal [0, 0], stats_during { (10..60).each(&turn) }.values_at(:plans, :compiles)
  end

  def test_state_that_is_never_asked_for_does_not_pile_up
    position = stored(D.zeros(LARGE))
    velocity = stored(D.ones(LARGE))
    assert_settles do |i|
      assert_equal i, position.max.to_i
      position += velocity
      velocity = Fumo::NMath.sqrt(velocity)
    end
  end

  def test_a_loop_with_no_read_is_cut_at_the_same_place_each_time
    x = Fumo::Int32.new(5000).seq
    assert_settles(30) { 100.times { x = (((x + 3) * 1) - 2) ^ 0 | 0 } }
    assert_equal 3000, x[0].to_i
  end

  def test_a_gpu_starts_on_a_chain_of_totals_before_it_is_read
    x = stored(Fumo::Int64.new(5000).seq % 7)
    total = x.to_a.sum
    turn = proc { 12.times.inject(x) { |y, _| x + y.sum(keepdims: true) % 5 } }
    assert_settles(14, &turn)
    result = nil
    assert_flushes(Fumo.backend == :cuda ? 2 : 0) { result = turn.call }
    assert_equal 12.times.inject(0) { |shift, _| (total + 5000 * shift) % 5 }, result[0].to_i
  end

  # One kernel for all of them would take many seconds to compile.
  def test_a_gpu_gets_a_long_run_of_totals_in_short_kernels
    x = stored(Fumo::Int64.new(60, 2000).seq)
    total = 60.times.inject(Fumo::Int64.zeros(1)) { |sum, row| sum + x[row, true].sum }
    counts = stats_during { assert_equal (0...x.size).sum, total[0].to_i }
    assert_operator counts[:launches], :>=, 5 if Fumo.backend == :cuda
  end

  def test_element_writes_stay_in_place_beside_a_pending_reader
    a = stored(D.zeros(LARGE))
    before = a + 1
    counts = stats_during { 1.upto(2000) { |i| a[i] = a[i - 1].to_f + 1 } }
    assert_operator counts[:bytes_copied] + counts[:bytes_stored], :<=, 4 * a.byte_size
    assert_equal [2000, 1], [a[2000].to_i, before.max.to_i]
  end

  def test_row_swaps_copy_rows_and_not_the_matrix
    m = stored(D.new(64, 5000).seq)
    counts = stats_during do
      32.times do |i|
        saved = m[i, true] * 1
        m[i, true] = m[63 - i, true]
        m[63 - i, true] = saved
      end
      Fumo.synchronize
    end
    assert_operator counts[:bytes_copied] + counts[:bytes_stored], :<=, 3 * m.byte_size
    assert_equal 63.downto(0).map { |i| i * 5000.0 }, m[true, 0].to_a
  end

  def test_dead_temporaries_do_not_hoard_memory
    skip "the budget on a GPU is larger than a test should fill" if Fumo.backend == :cuda
    peak, small = in_child(<<~RUBY)
      kept = Array.new(100) do |i|
        large = Fumo::DFloat.new(1 << 20).fill(i) + 1
        Fumo.eval(large)
        large.max
      end
      [Fumo.stats[:peak_bytes], kept.map(&:to_i)]
    RUBY
    assert_equal (1..100).to_a, small
    assert_operator peak, :<, 100 << 20
  end

  def test_a_second_process_compiles_nothing
    skip "nothing is compiled" if ENV["FUMO_JIT"] == "never"
    Dir.mktmpdir do |folder|
      first, second = Array.new(2) do
        in_child(<<~RUBY, env: { "FUMO_CACHE_DIR" => folder })
          x = Fumo::SFloat.new(50_000).seq
          [Array.new(6) { |i| (x * i).max.to_f }, Fumo.stats[:compiles], Fumo.stats[:disk_hits]]
        RUBY
      end
      assert_operator first[1], :>, 0
      assert_equal [first[0], 0, first[1]], second
    end
  end
end
