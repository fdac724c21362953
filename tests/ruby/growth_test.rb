# frozen_string_literal: true

require_relative "test_helper"

# Programs that make a lazy graph grow: their work is linear in their length, and their memory is bounded.
class GrowthTest < Minitest::Test
  # Each takes a number of turns, and says whether its answer is right. SCALE=100 makes a million turns of each.
  PROGRAMS = {
    unread_chain: "a = zeros; n.times { a += 1 }; a[0] == n",
    dropped_chain: "a = zeros; n.times { a += 1 }; a = nil; GC.start; zeros.sum.zero?",
    element_writes: "a = D.zeros(n + 5000); n.times { |i| a[i + 1] = a[i] + 1 }; a[n] == n",
    distinct_inputs: "(0...n / 10).inject(zeros) { |sum, i| sum + given(i % 2, 5000) }[9] == n / 20",
    changing_shapes: "(1..n / 10).all? { |i| (D.ones(70 + i % 97, 70 + i % 13) * 2).max == 2 }",
    small_results: "Array.new(n / 100) { |i| (given(i, 500_000) * 2)[0..9].dup }.last[0] == 2 * (n / 100 - 1)"
  }.freeze
  SCALE = Integer(ENV.fetch("SCALE", 1))
  PRELUDE = <<~RUBY
    D = Numo::DFloat
    def zeros = D.new(5000).seq(0, 0)
    $given = 0
    def given(value, count) = D.from_binary(([value].pack("d") * count).tap { $given += _1.bytesize })
  RUBY

  PROGRAMS.each do |name, source|
    define_method(:"test_#{name}") do
      skip "too long for the stand-in" if ENV.key?("CUDA_STAND_IN")
      short, long, peak = in_child(<<~RUBY, feature: "fumo/numo")
        #{PRELUDE}
        def work = Fumo.stats.then { _1.values_at(:operations, :immediate, :launches).sum + (_1[:bytes_copied] + $given) / 40_000 }
        [#{1000 * SCALE}, #{10_000 * SCALE}].map do |n|
          before = work
          raise "wrong answer" unless (#{source})
          work - before
        end << Fumo.stats[:peak_bytes]
      RUBY
      # A long run on a GPU also uploads each input, to free the host's copy.
      assert_operator long, :<=, ((Fumo.backend == :cuda ? 24 : 12) * short) + 10
      assert_operator peak, :<, (Fumo.backend == :cuda ? 600 : 100 + (SCALE / 10)) << 20
    end
  end

  def test_arrays_that_fit_in_half_of_the_memory_limit_never_run_out
    assert_equal [24, 24, 23], in_child(<<~RUBY, feature: "fumo/numo", env: { "FUMO_MEMORY_LIMIT" => "2M" })
      #{PRELUDE}
      size = 40_000 # three of these are alive
      sum = D.zeros(size)
      24.times { sum += given(1, size) }
      answers = [sum[9]]
      24.times { |i| kept = sum * 2; sum[0..9000] = given(i + 1, 9001); kept[0] }
      answers << sum[9]
      sum = nil
      answers << Array.new(24) { |i| (given(i, size) * 1)[[1, 5, 7]].dup }.last[0]
    RUBY
  end

  def test_a_gpu_run_does_not_fill_the_host_with_its_inputs
    skip "needs the CUDA back end" unless Fumo.backend == :cuda
    # Of the 400 MB, the host holds 136 at most. The peak also counts their copies on the device.
    assert_operator in_child(<<~RUBY, feature: "fumo/numo"), :<, 300 << 20
      #{PRELUDE}
      sum = D.zeros(10)
      50.times { sum += given(1, 1_000_000)[0..9] }
      Fumo.stats[:peak_bytes]
    RUBY
  end

  def test_rank_and_size_past_the_limits_are_refused_at_once
    assert_raises(RangeError) { Numo::Int8.new(2**28, 2**29) }
    assert_raises(RangeError) { Numo::Int8.new(2**29, 1).seq + Numo::Int8.new(2**29).seq }
    assert_raises(ArgumentError, Numo::NArray::DimensionError) { Numo::Int8.new(*[1] * 63) }
  end
end
