# frozen_string_literal: true

require "tmpdir"
require_relative "test_helper"

# What only a whole process shows of the CPU back end: its libraries, its cache, its threads and its stacks.
class CpuBackendTest < Minitest::Test
  LOOP = <<~RUBY
    x = Fumo::DFloat.new(200_000).seq
    sums = Array.new(6) { |turn| (x * turn).sum.to_f }
  RUBY
  SUMS = Array.new(6) { |turn| 19_999_900_000.0 * turn }.freeze

  def setup
    @folder = Dir.mktmpdir
  end

  def teardown
    FileUtils.remove_entry(@folder)
  end

  def settings(**changes)
    { FUMO_BACKEND: "cpu", FUMO_JIT: "auto", FUMO_LOG: nil, FUMO_CACHE_DIR: @folder, **changes }.transform_keys(&:to_s)
  end

  def test_small_work_loads_neither_llvm_nor_blas
    source = "(Fumo::DFloat.new(5000).seq * 2).sum.to_f; File.read('/proc/self/maps').scan(/libLLVM|openblas/)"
    assert_empty in_child(source, env: settings)
  end

  def test_a_short_loop_does_not_wait_for_llvm
    assert_equal [SUMS, []], in_child("#{LOOP}[sums, File.read('/proc/self/maps').scan(/libLLVM/)]", env: settings)
  end

  def test_a_process_can_end_or_fork_while_a_worker_compiles
    source = <<~RUBY
      require "fumo/numo"
      x = Numo::DFloat.new(200_000).seq
      chain = ->(turn) { (turn / 3).times.inject(x) { |y, _| y.abs }.max }
      # Each kernel falls due in turn, so the worker never runs out.
      turn = 0
      chain[turn += 1] until File.read("/proc/self/maps").include?("libLLVM") || turn > 3000
      Process.wait(fork { p Array.new(30) { chain[turn += 1] }.uniq })
      p Process.last_status.success?, Array.new(30) { chain[turn += 1] }.uniq
    RUBY
    output, errors, status = run_ruby(source, env: settings)
    assert_equal [true, "[199999.0]\ntrue\n[199999.0]\n", ""], [status.success?, output, errors]
  end

  def test_a_second_process_compiles_nothing
    source = "#{LOOP}[sums, *Fumo.stats.values_at(:compiles, :disk_hits)]"
    first, second = Array.new(2) { in_child(source, env: settings) }
    assert_predicate first[1], :positive?
    assert_equal [SUMS, first[1], 0], first
    assert_equal [SUMS, 0, first[1]], second
  end

  def test_without_llvm_kernels_are_interpreted_after_one_warning
    env = settings(FUMO_LLVM_PATH: File.join(@folder, "absent.so"))
    output, errors, status = run_ruby("require 'fumo'\n#{LOOP}p sums, Fumo.stats[:compiles]", env: env)
    assert_predicate status, :success?, errors
    assert_equal "#{SUMS}\n0\n", output
    assert_equal 1, errors.lines.grep(/absent\.so.*install LLVM/).size
  end

  def test_without_llvm_a_demand_to_compile_is_an_error
    env = settings(FUMO_JIT: "always", FUMO_LLVM_PATH: File.join(@folder, "absent.so"))
    assert_match(/install LLVM/, in_child("begin\n#{LOOP}rescue => e\ne.message\nend", env: env))
  end

  def test_kernels_compile_and_run_on_a_small_fiber_stack
    source = <<~RUBY
      Fiber.new do
        e = Fumo::NMath.exp(Fumo::DFloat.new(4, 8000).seq % 3)
        square = Fumo::DFloat.ones(200, 200)
        [(e / e.sum(axis: 1, keepdims: true)).sum.to_f, square.dot(square)[5, 7].to_f]
      end.resume
    RUBY
    total, product = in_child(source, env: settings(FUMO_JIT: "always", RUBY_FIBER_MACHINE_STACK_SIZE: "65536"))
    assert_in_delta 4, total, 1e-12
    assert_equal 200, product
  end

  def test_results_do_not_depend_on_tier_or_threads
    source = <<~RUBY
      require "zlib"
      x = Fumo::NMath.tanh(Fumo::NMath.sin(Fumo::SFloat.new(700, 901).seq))
      # Large enough to be written past the caches, with rows that start anywhere in a cache line.
      streamed = Fumo::DFloat.new(4001, 1).seq * x[0, true]
      [x.sum.to_f, x.sum(axis: 0).to_binary, x.sum(axis: 1).to_binary, Zlib.crc32(streamed.to_binary)]
    RUBY
    alone = in_child(source, env: settings(FUMO_JIT: "never", FUMO_THREADS: "1"))
    assert_equal alone, in_child(source, env: settings(FUMO_JIT: "never", FUMO_THREADS: "5"))
    assert_equal alone, in_child(source, env: settings(FUMO_JIT: "always", FUMO_THREADS: "3"))
  end
end
