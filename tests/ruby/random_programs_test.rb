# frozen_string_literal: true

require_relative "test_helper"
require_relative "random_programs"

# However a program is cut into kernels, whichever tier runs them and whenever Ruby collects, the bits are the same.
# fuzz.rb makes a longer run.
class RandomProgramsTest < Minitest::Test
  COUNT = Fumo.backend == :cuda ? 1 : 10

  def assert_agrees(worker, first, portable: false)
    (first...(first + COUNT)).each { |seed| assert_nil worker.dispute(RandomProgram.new(seed, portable: portable)) }
  ensure
    worker.close
  end

  def test_eager_and_unfused = assert_agrees(ProgramWorker.new({ "FUMO_FUSION" => "0" }, eager: true), 0)
  def test_on_one_thread = assert_agrees(ProgramWorker.new({ "FUMO_JIT" => "never", "FUMO_THREADS" => "1" }), 100)

  def test_small_kernels_and_no_collections
    env = { "FUMO_FUSION_DEPTH" => "4", "FUMO_FUSION_COST" => "5", "FUMO_JIT" => "auto", "FUMO_HOST_LIMIT" => "20000" }
    assert_agrees(ProgramWorker.new(env, collects: false), 200)
  end

  def test_on_the_cpu
    worker = ProgramWorker.new({ "FUMO_BACKEND" => "cpu", "FUMO_JIT" => "auto" }, eager: true)
    assert_agrees(worker, 300, portable: true)
  end

  def test_a_difference_is_found_and_shrunk
    lines = ["v[0] = xm::Int32[1]", "read(v[0])", "read(ENV['OTHER'].to_i)", "read(v[0] + 1)"]
    program = Struct.new(:seed, :namespace, :lines, :results).new(0, Numo, lines, [])
    worker = ProgramWorker.new({ "OTHER" => "1" })
    assert_equal [lines[2], '["0"]', '["1"]'], worker.dispute(program).lines(chomp: true).drop(1)
  ensure
    worker.close
  end
end
