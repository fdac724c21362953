# frozen_string_literal: true

require_relative "test_helper"
require_relative "random_programs"

# However a program is cut into kernels, whichever tier runs them and whenever Ruby collects, the bits are the same.
class RandomProgramsTest < Minitest::Test
  SEEDS = 0...Integer(ENV.fetch("PROGRAMS") { Fumo.backend == :cuda ? 3 : 16 })

  def assert_agrees(env, collects: true)
    others = in_child(<<~RUBY, env: env)
      require #{File.expand_path("random_programs", __dir__).dump}
      (#{SEEDS}).map { |seed| RandomProgram.new(Fumo, seed, collects: #{collects}).run }
    RUBY
    SEEDS.each { |seed| assert_equal RandomProgram.new(Fumo, seed).run, others[seed], "seed #{seed} with #{env}" }
  end

  def test_unfused = assert_agrees({ "FUMO_FUSION" => "0" })
  def test_interpreted_on_one_thread = assert_agrees({ "FUMO_JIT" => "never", "FUMO_THREADS" => "1" })
  def test_small_work_on_the_host = assert_agrees({ "FUMO_JIT" => "auto", "FUMO_HOST_LIMIT" => "20000" })
  def test_without_collections = assert_agrees({}, collects: false)
end
