# frozen_string_literal: true

require "tmpdir"
require_relative "test_helper"

# What a process loads, which back end it picks, and how it meets its cache, forks and exits.
class StartupTest < Minitest::Test
  NO_GPU = { "CUDA_VISIBLE_DEVICES" => "" }.freeze
  NO_GPU_CAUSE = /libcuda\.so\.1|CUDA_ERROR_|built for the CPU only/
  COMPILED = { "FUMO_JIT" => "always", "FUMO_HOST_LIMIT" => "0" }.freeze
  SUM = "(Fumo::Int64.new(5000).seq * 2 + 1).sum.to_i"
  SUM_VALUE = 5000**2

  def test_require_loads_no_compiler_or_driver
    mapped = in_child('File.read("/proc/self/maps")')

    assert_match(/fumo_ext/, mapped)
    refute_match(/libcuda|libnvrtc|libcublas|libLLVM|openblas/, mapped)
  end

  def test_auto_falls_back_to_the_cpu_and_logs_why
    env = NO_GPU.merge("FUMO_BACKEND" => "auto", "FUMO_LOG" => "info")
    output, errors, = run_ruby("require 'fumo'; print Fumo.backend, #{SUM}", env: env)

    assert_equal "cpu#{SUM_VALUE}", output
    assert_match NO_GPU_CAUSE, errors
  end

  def test_asking_for_a_missing_gpu_names_the_cause_each_time
    script = "Array.new(2) { #{SUM} rescue $!.message }"
    first, second = in_child(script, env: NO_GPU.merge("FUMO_BACKEND" => "cuda"))

    assert_match(/FUMO_BACKEND=cuda.*#{NO_GPU_CAUSE}/o, first)
    assert_equal first, second
  end

  def test_a_second_process_compiles_nothing
    Dir.mktmpdir do |folder|
      value, compiles, hits = sum_with_cache(folder)

      assert_equal [SUM_VALUE, 0], [value, hits]
      assert_operator compiles, :>, 0
      assert_equal [SUM_VALUE, 0, compiles], sum_with_cache(folder)
    end
  end

  def test_a_damaged_cache_is_compiled_again
    Dir.mktmpdir do |folder|
      cold = sum_with_cache(folder)
      Dir.each_child(folder) { |name| File.binwrite(File.join(folder, name), "damage", 20) }

      assert_equal cold, sum_with_cache(folder)
    end
  end

  def test_no_home_is_needed
    env = COMPILED.merge("FUMO_CACHE_DIR" => nil, "XDG_CACHE_HOME" => nil, "HOME" => nil)
    output, errors, = run_ruby("require 'fumo'; print #{SUM}", env: env)

    assert_equal [SUM_VALUE.to_s, ""], [output, errors]
  end

  def test_a_child_forked_before_first_use_has_the_back_end
    output, errors, = run_ruby("require 'fumo'; Process.wait(fork { puts #{SUM} }); puts #{SUM}")

    assert_equal [SUM_VALUE] * 2, output.lines.map(&:to_i), errors
  end

  def test_a_child_forked_after_first_use_is_refused_the_gpu
    skip "needs the CUDA back end" unless Fumo.backend == :cuda
    output, errors, = run_ruby(<<~RUBY)
      require "fumo"
      #{SUM}
      Process.wait(fork { puts((#{SUM} rescue $!.message)) })
      puts $?.success?, #{SUM}
    RUBY

    assert_match(/forked after CUDA started.*\ntrue\n#{SUM_VALUE}\n\z/o, output, errors)
  end

  def test_exit_with_work_pending_is_clean
    _, errors, status = run_ruby(<<~RUBY)
      require "fumo"
      $values = Fumo::SFloat.new(#{LARGE}).seq
      20.times { Fumo.eval($values = $values * 0.5 + 1) }
    RUBY

    assert_equal ["", true], [errors, status.success?]
  end

  private

  def sum_with_cache(folder)
    in_child("[#{SUM}, *Fumo.stats.values_at(:compiles, :disk_hits)]", env: COMPILED.merge("FUMO_CACHE_DIR" => folder))
  end
end
