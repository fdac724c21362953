# frozen_string_literal: true

require "fileutils"
require "tmpdir"
require_relative "test_helper"

class LoadingTest < Minitest::Test
  # Yields a folder of files that stand for the original libraries.
  def with_originals(source)
    Dir.mktmpdir do |folder|
      %w[numo/narray numo/narray/alt cumo cumo/narray].each do |feature|
        path = File.join(folder, "#{feature}.rb")
        FileUtils.mkdir_p(File.dirname(path))
        File.write(path, source)
      end
      yield folder
    end
  end

  def test_each_feature_defines_only_its_own_namespace
    probe = "[defined?(Numo::NArray), defined?(Cumo::NArray), defined?(Fumo::NArray)].map { |found| !found.nil? }"
    assert_equal [true, false, false], in_child(probe, feature: "fumo/numo")
    assert_equal [false, true, false], in_child(probe, feature: "fumo/cumo")
    assert_equal [false, false, true], in_child(probe, feature: "fumo/narray")
    assert_equal [false, false, true], in_child(probe, feature: "fumo")
  end

  def test_requiring_the_original_afterwards_does_nothing
    with_originals("raise 'the original was loaded'") do |folder|
      assert_equal [false] * 4, in_child(<<~RUBY, feature: nil)
        $LOAD_PATH.unshift(#{folder.dump})
        require "fumo/numo"
        require "fumo/cumo"
        %w[numo/narray numo/narray/alt cumo cumo/narray].map { |feature| require feature }
      RUBY
    end
  end

  def test_an_original_that_is_loaded_already_is_named_and_left_alone
    with_originals("module Numo; class NArray; end; end") do |folder|
      message, constants, sum = in_child(<<~RUBY, feature: nil)
        require #{File.join(folder, "numo/narray").dump}
        message = begin; require "fumo/numo"; rescue LoadError => e; e.message; end
        require "fumo"
        [message, Numo.constants, Fumo::Int32[1, 2].sum]
      RUBY
      assert_match(/cannot replace Numo, which is already loaded/, message)
      assert_equal [[:NArray], 3], [constants, sum]
    end
  end

  def test_loading_gives_no_warning
    _, errors, status = run_ruby("$VERBOSE = true; %w[fumo fumo/numo fumo/cumo].each { |feature| require feature }")
    assert_equal ["", true], [errors, status.success?]
  end

  def test_compatible_mode_follows_the_environment
    { nil => false, "" => false, "off" => false, "0" => false, "NO" => false, "ON" => true }.each do |setting, enabled|
      answer = in_child("[Cumo.compatible_mode_enabled?, Cumo::Int32[1, 2].sum.is_a?(Integer)]",
                        feature: "fumo/cumo", env: { "CUMO_COMPATIBLE_MODE" => setting })
      assert_equal [enabled, enabled], answer, setting.inspect
    end
  end

  def test_versions
    assert_equal ["0.11.2", "0.9.0", "0.9.0"], [Numo::NArray::VERSION, Cumo::VERSION, Cumo::NArray::VERSION]
    assert_equal Fumo::VERSION, Fumo::NArray::VERSION
    assert_predicate Numo::NArray, :alternative?
  end
end
