# frozen_string_literal: true

require_relative "manifest_mutations"
require_relative "test_helper"

# The manifest format, which users keep: version 1 must stay readable, and damage must be refused.
class ManifestTest < Minitest::Test
  Tools = Fumo::Native::Tools
  GRAPHS = [<<~TEXT, <<~TEXT, <<~TEXT].freeze

    graph
      %0 stored SFloat [6000]
      %1 constant SFloat []
      %2 map Mul SFloat [20+1 100] (%0 at 100? by [100 1]) (%1)
      %3 reduce Add SFloat [1 100] axis 0 across (%2 [20+1 100] at 0)
      %4 call Scan SFloat [1 100 1] Add output (%3 [1 100 1] at 0)
    end
  TEXT

    graph for cuda
      %0 stored DFloat [100]
      %1 iota Int64 [50] (none at 99 by [-2])
      %2 take DFloat [50] (%1 [50] at 0) (%0 [100] at 0)
      %3 update DFloat [100] corner 7 (%0 [100] at 0) (%2 [50] at 0)
      %4 put DFloat [100] output (%2 [50] at 0) (%1 [50] at 0) (%3 [100] at 0)
    end
  TEXT

    graph for cpu
      %0 stored Int32 [4096]
      %1 map Cast SComplex [64 64] (%0 at 0 by [1 64])
      %2 map Abs SFloat [64 64] (%1 at 0)
      %3 map Lt Bit [64 64] (%2 at 0) (%2 at 0 by [0 1])
      %4 map Select Int32 [64 64] output (%3 at 0) (%0 at 0) (%0 at 4095 by [-64 -1])
    end
  TEXT
  MANIFEST = "fumo manifest 1\n#{GRAPHS.join}".freeze

  def test_version_1_reads_back_as_it_was_written
    assert_equal GRAPHS, Tools.graph_texts(["m", MANIFEST])
    assert_equal GRAPHS, Tools.graph_texts(["m", "#{MANIFEST}# A comment\n".gsub("\n", "\r\n")])
  end

  def test_each_graph_is_planned_for_its_target
    origins = Tools.kernel_sources(["m", MANIFEST], :cpu).map { |source| source[:origin] }

    assert_equal %w[m:3 m:19], origins.uniq
  end

  def test_a_newer_or_foreign_file_is_refused
    assert_refused(/\Am:1: .*version 2.*newer Fumo/, MANIFEST.sub("manifest 1", "manifest 2"))
    ["", "puts 1\n", "\xFF\x00\n".b].each { |text| assert_refused(/\Am:1: this is not a Fumo manifest/, text) }
  end

  def test_damage_is_refused_with_its_line
    {
      ["[6000]", "[600]"] => "m:6: an operand is out of bounds",
      ["[6000]", "[0]"] => "m:4: an extent is out of range",
      ["[6000]", "[99999999999999999999]"] => "m:4: expected a number",
      ["(%1)", "(%2)"] => "m:6: an operand must be an earlier node",
      [" (%1)", ""] => "m:6: the number of operands is wrong",
      ["Mul SFloat", "Mul DFloat"] => "m:6: the dtypes do not suit",
      ["Mul SFloat", "Store SFloat"] => "m:6: this operation makes no map",
      ["axis 0", "axis 1"] => "m:7: the shapes do not suit",
      ["Add output", "Add"] => "m:8: nothing needs this node",
      ["corner 7", "corner 51"] => "m:15: the shapes do not suit",
      [/end\n\z/, ""] => "m:24: the file ends inside a graph"
    }.each { |(old, new), message| assert_refused(message, MANIFEST.sub(old, new)) }
  end

  def test_no_text_reaches_the_source
    ['Mul;system("x")', "Mul\e[2J", "Mul*/"].each do |name|
      error = assert_refused(/\Am:6: expected an operation/, MANIFEST.sub("Mul", name))
      refute_includes error.message, "\e"
    end
    sources = ->(name, text) { Tools.kernel_sources([name, text], :cpu).map { |source| source[:text] } }

    assert_equal sources.call("m", MANIFEST), sources.call("*/ injected", "#{MANIFEST}# */ injected\n")
  end

  def test_random_damage_is_refused_or_planned
    mutations = ManifestMutations.new(MANIFEST.gsub(/ for \w+/, ""), seed: 1)
    outcomes = Array.new(2000) do
      Tools.kernel_sources(["m", mutations.next], Fumo.backend).empty? ? :empty : :planned
    rescue ArgumentError => e
      assert_match(/\Am:\d+: /, e.message)
      :refused
    end

    assert_operator outcomes.tally.values_at(:planned, :refused).min, :>, 100
  end

  private

  def assert_refused(message, text)
    assert_raises(ArgumentError) { Tools.graph_texts(["m", text]) }.tap { |error| assert_match message, error.message }
  end
end
