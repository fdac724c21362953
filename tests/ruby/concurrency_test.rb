# frozen_string_literal: true

require_relative "test_helper"

# Threads, fibers, Ractors, forks, signals and finalizers, while the engine is busy.
class ConcurrencyTest < Minitest::Test
  # A deadlock ends the child, from a thread that needs nothing of the engine.
  PRELUDE = <<~RUBY.freeze
    require "timeout"
    Thread.new { sleep 120; exit!(1) }
    D = Numo::DFloat
    SIZE = #{ENV.key?("CUDA_STAND_IN") ? 20_000 : 1_000_000}
    def litter = (D.from_binary("\\0" * 8_000_000)[0..9] + 1).sum
  RUBY

  def answer_of(source) = in_child(PRELUDE + source, feature: "fumo/numo")

  def test_threads_that_update_one_array_lose_nothing
    assert_equal [[40, 40], [1200, 1200]], answer_of(<<~RUBY)
      # The second is computed inside an update, when the chain grows too long.
      [[10, :max], [300, :itself]].map do |turns, look|
        shared = D.zeros(SIZE / 5)
        Array.new(4) { Thread.new { turns.times { (shared.inplace + 1).send(look) } } }.each(&:join)
        shared.minmax
      end
    RUBY
  end

  def test_other_threads_run_during_a_kernel
    skip "a GPU's kernels leave the host free anyway" if Fumo.backend == :cuda
    assert_operator answer_of(<<~RUBY), :>, 0
      pending = Numo::NMath.erf(Numo::NMath.sin(D.new(4 * SIZE).seq)).sum(keepdims: true)
      turns = 0
      Thread.new { loop { sleep 0.0001; turns += 1 } }
      Thread.pass
      before = turns
      Fumo.eval(pending)
      turns - before
    RUBY
  end

  def test_an_interrupt_leaves_whole_writes
    assert_equal [0] * 12, answer_of(<<~RUBY)
      values = D.zeros(SIZE)
      work = proc { loop { Numo::NMath.sin(values.inplace + 1).sum } }
      stops = [-> { Timeout.timeout(0.005, &work) }, -> { Thread.new(&work).tap { sleep 0.005 }.kill.join },
               -> { Thread.new { sleep 0.005; Process.kill(:INT, $$) }; work.call }]
      trap(:INT, "DEFAULT")
      (stops * 4).map do |stop|
        begin
          stop.call
        rescue Timeout::Error, Interrupt
        end
        values.ptp
      end
    RUBY
  end

  def test_a_finalizer_may_wait_for_a_thread_that_computes
    assert_operator answer_of(<<~RUBY), :>, 0
      asked, answered = Queue.new, Queue.new
      Thread.new { answered << D.new(9).seq.sum while asked.pop }
      finalized = 0
      finalizer = proc { (asked << true; answered.pop; finalized += 1) if Thread.current == Thread.main && !asked.closed? }
      40.times { ObjectSpace.define_finalizer(Object.new, finalizer); litter }
      asked.close
      finalized
    RUBY
  end

  def test_a_child_sees_no_write_half_done
    skip "a child has no GPU" if Fumo.backend == :cuda
    assert_equal [true], answer_of(<<~RUBY)
      values = D.zeros(4 * SIZE + 8).tap { |zeros| zeros[0] = 0 }
      angles = D.from_binary("\\0" * 8 * SIZE)
      Thread.new { (1..).each { |turn| values[0...SIZE] = Numo::NMath.erf(Numo::NMath.sin(angles)) + turn } }
      Array.new(12) do
        sleep 0.003
        Process.wait2(fork { exit!(values[(0...SIZE).step(1000)].to_a.uniq.one?) }).last.success?
      end.uniq
    RUBY
  end

  def test_fibers_may_stop_inside_a_walk
    assert_equal [[0, 0, 0], [1, 2, 3], 3], answer_of(<<~RUBY)
      values = D.new(SIZE).seq
      fibers = Array.new(3) { |k| Fiber.new { (values * (k + 1)).each { |value| Fiber.yield value } } }
      [fibers.map(&:resume), fibers.map(&:resume), Thread.new { values[3] }.value]
    RUBY
  end

  def test_a_ractor_has_the_methods_that_are_loaded_late
    assert_equal ["Numo::DFloat#shape=[2]\n[1, 2]", [[1, 2]], [2], 0.5], answer_of(<<~RUBY)
      ractor = Ractor.new do
        [D[1, 2].inspect, Numo::NArray.parse("1 2").to_a, (Numo::RObject[1] + 1).to_a, D[1, 2].cov.to_f]
      end
      ractor.respond_to?(:value) ? ractor.value : ractor.take
    RUBY
  end

  def test_a_ractor_needs_no_optional_library
    assert_equal 3, answer_of(<<~RUBY)
      Kernel.prepend(Module.new { def require(name) = name == "zip" ? raise(LoadError) : super })
      Ractor.new { D[1, 2].sum }.then { |ractor| ractor.respond_to?(:value) ? ractor.value : ractor.take }
    RUBY
  end

  def test_a_signal_handler_has_the_methods_that_are_loaded_late
    assert_equal ["Numo::DFloat#shape=[2]\n[1, 2]", [[1, 2]], 3, 0.5, [1, 2], [1, 2], [1, 2]], answer_of(<<~RUBY)
      require "tmpdir"
      Dir.mktmpdir do |folder|
        a, path, answers = D[1, 2], File.join(folder, "saved"), Queue.new
        trap(:TERM) do
          answers << [a.inspect, Numo::NArray.parse("1 2").to_a, Numo::RObject[1, 2].sum, a.cov.to_f,
                      (D.save_safetensors(path, a: a); D.load_safetensors(path)["a"].to_a),
                      (D.save_npz(path, a: a); D.load_npz(path)["a"].to_a), (a.save_npy(path); D.load_npy(path).to_a)]
        end
        Process.kill(:TERM, $$)
        answers.pop
      end
    RUBY
  end

  def test_exit_is_clean_while_threads_compute
    assert_equal :left, answer_of(<<~RUBY)
      3.times { |k| Thread.new { (1..).each { |turn| (Numo::NMath.sin(D.new(SIZE, 1).seq) + D.ones(k + 1)).max } } }
      sleep 0.05
      :left
    RUBY
  end
end
