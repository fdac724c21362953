# frozen_string_literal: true

require_relative "test_helper"

# Fumo.explain and Fumo.profile.
class ExplainTest < Minitest::Test
  def setup
    @x = stored(Fumo::SFloat.ones(100, 200))
  end

  def softmax(x)
    e = Fumo::NMath.exp(x - x.max(axis: 1, keepdims: true))
    e / e.sum(axis: 1, keepdims: true)
  end

  def test_explaining_computes_nothing_and_foretells_the_flush
    y = softmax(@x)
    explanation = nil
    counts = stats_during { explanation = Fumo.explain(y) }
    launched = Fumo.profile { Fumo.eval(y) }.kernels

    assert_equal [0] * 5, counts.values_at(:flushes, :plans, :launches, :compiles, :syncs)
    assert_equal(*[explanation.kernels, launched].map { |kernels| kernels.map { |k| k.values_at(:name, :bytes) } })
    assert_match(/5 operations in 1 kernel.*row_max_exp_sum_\h{6}: row 100 over 200, moves 156.3 KiB/m,
                 explanation.to_s)
    assert_match(/Nothing is pending/, Fumo.explain(y, 1).to_s)
  end

  def test_each_cut_has_a_reason
    reasons = Fumo.explain((@x + 1).sort.sum).to_s.scan(/stores %\d+, as (.*)/).flatten

    assert_equal ["a library call, gather or scatter needs all of it in memory", "a library computes it",
                  "a long reduction is split into stages", "it was asked for"], reasons
  end

  def test_llvm_analyses_the_kernels_of_either_back_end
    %i[cpu cuda].each do |backend|
      short, long = [@x + 1, (@x + 1) * @x - 2].map { |y| Fumo.explain(y, backend: backend).kernels.first[:llvm] }

      assert_operator short[:vector_width], :>=, 4
      assert_operator long[:vector_operations], :>, short[:vector_operations]
    end
  end

  def test_source_comes_on_request
    refute_match(/__global__/, Fumo.explain(@x * 2, backend: :cuda).to_s)
    assert_match(/__global__ .*map_mul_\h{6}/, Fumo.explain(@x * 2, backend: :cuda, source: true).to_s)
    assert_match(/fmul <\d+ x float>/, Fumo.explain(@x * 2, backend: :cpu).source)
  end

  def test_a_block_gives_lines_and_its_own_flushes
    first = __LINE__ + 2
    explanation = Fumo.explain do
      2.times { Fumo.eval(@x * 2) }
      [(@x - 1).flipud.dup, "no array"]
    end
    lines = explanation.flushes.map { |flush| [flush[:runs], *flush[:nodes].filter_map { |node| node[:line] }.uniq] }

    assert_equal [[2, "#{__FILE__}:#{first}"], [0, "#{__FILE__}:#{first + 1}"]], lines
    assert_empty(Fumo.explain(@x * 2).flushes.first[:nodes].filter_map { |node| node[:line] })
  end

  def test_the_picture_has_a_box_for_each_kernel_and_quotes_file_names
    dot = Fumo.explain { instance_eval("(@x + 1).sort", 'a"b\\.rb', 7) }.to_dot # rubocop:disable Style/EvalWithLocation

    assert_equal [2, 3], [dot.scan("subgraph cluster").size, dot.scan("->").size]
    assert_includes dot, 'a\\"b\\\\.rb:7"'
    assert_empty dot.scan(/(\w+) -> (\w+)/).flatten - dot.scan(/(\w+) \[label/).flatten
  end

  def test_bad_arguments_and_a_failing_block_leave_nothing_watching
    assert_raises(ArgumentError) { Fumo.explain }
    assert_raises(ArgumentError) { Fumo.explain(@x, backend: :metal) }
    assert_raises(TypeError) { Fumo.explain("text") }
    assert_raises(IOError) { Fumo.profile { Fumo.explain { raise IOError } } }
    assert_empty(Fumo.explain(@x * 2).flushes.first[:nodes].filter_map { |node| node[:line] })
  end

  def test_a_profile_counts_each_byte_once_and_adds_no_wait
    profile = nil
    assert_syncs(0) { profile = Fumo.profile { 3.times { Fumo.eval(@x[1.., true] + @x[..-2, true] * @x[0, true]) } } }

    assert_equal([[3, 3 * 4 * (100 + 99) * 200]], profile.kernels.map { |kernel| kernel.values_at(:launches, :bytes) })
    assert_empty profile.waits
  end
end
