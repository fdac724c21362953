# frozen_string_literal: true

require_relative "command_helper"

# The disk cache under stress in whole processes, and the commands that look after it.
class CacheTest < Minitest::Test
  include CommandHelper

  PROGRAM = <<~RUBY
    require "fumo"
    sums = [Fumo::Int64, Fumo::DFloat].map { |type| (type.new(2000).seq * 2 + 1).sum.to_i }
    puts [*sums, *Fumo.stats.values_at(:compiles, :disk_hits)].join(" ")
  RUBY
  COLD = [2, 0].freeze
  WARM = [0, 2].freeze

  def setup
    super
    only_in_the_plain_pass
  end

  def test_sixteen_processes_fill_one_folder
    counts = Array.new(16) { Thread.new { run_program } }.map(&:value)

    assert_equal [2] * 16, counts.map(&:sum)
    assert_equal [2, WARM], [cache_files.size, run_program]
    assert_equal({ entries: 2, bad: [] }, fumo!("cache", "verify", "--json").json)
  end

  def test_a_process_killed_in_mid_write_leaves_only_litter
    assert_nil ruby("-e", PROGRAM, env: { "FUMO_JIT" => "always" }, rlimit_fsize: 300).status
    litter = cache_files

    assert_equal [[".tmp"], COLD, WARM], [litter.map { |file| File.extname(file) }, run_program, run_program]
    fumo!("cache", "verify")
    File.utime(0, 0, *litter)
    fumo!("cache", "prune")
    assert_equal [[], WARM], [cache_files & litter, run_program]
  end

  def test_a_full_disk_costs_only_compiles
    assert_equal COLD, run_program("-e", "trap(:XFSZ, 'IGNORE')", rlimit_fsize: 300)
    assert_empty cache_files
  end

  def test_truncated_and_altered_entries_are_found_and_replaced
    run_program
    damage = lambda do
      File.truncate(cache_files.first, 100)
      File.binwrite(cache_files.last, "altered", 200)
    end
    damage.call
    verdict = fumo("cache", "verify")

    assert_equal [1, 2], [verdict.status, verdict.output.scan("it is damaged").size]
    assert_equal [COLD, WARM], [run_program, run_program]
    damage.call
    assert_equal 2, fumo!("cache", "prune", "--json").json.dig(:removed, :entries)
  end

  def test_a_missing_or_unwritable_home_costs_only_compiles
    [nil, write("file", ""), "/proc/self"].each do |home|
      assert_equal COLD, run_program(env: { "FUMO_CACHE_DIR" => nil, "XDG_CACHE_HOME" => nil, "HOME" => home })
    end
  end

  def test_a_folder_that_others_can_write_is_not_trusted
    run_program
    File.chmod(0o777, path("cache"))

    assert_equal COLD, run_program
    assert_equal COLD, run_program(env: { "FUMO_CACHE_DIR" => "own", "FUMO_CACHE_READ_DIRS" => "cache" })
    assert_match(/missing +cache .*not trusted/, fumo!("doctor").output)
  end

  def test_extra_folders_are_read_and_never_written
    run_program
    File.delete(cache_files.first)
    File.utime(0, 0, *cache_files)
    env = { "FUMO_CACHE_DIR" => "own", "FUMO_CACHE_READ_DIRS" => "absent::cache" }

    assert_equal [[1, 1], WARM], [run_program(env: env), run_program(env: env)]
    assert_equal([0], cache_files.map { |file| File.mtime(file).to_i })
  end

  def test_the_cache_can_be_turned_off
    assert_equal [COLD, []], [run_program(env: { "FUMO_CACHE" => "0" }), cache_files]
    assert_equal [COLD, COLD], [run_program, run_program(env: { "FUMO_CACHE" => "0" })]
  end

  def test_stats_prune_and_clear_touch_only_entries
    assert_equal 0, fumo!("cache", "stats", "--json").json[:entries]
    run_program
    old, recent = cache_files
    bytes = File.size(old) + File.size(recent)
    File.utime(0, 0, old)
    others = [write("cache/notes.txt", "mine"), write("cache/#{File.basename(old)}.backup", "mine")]

    assert_equal [2, bytes], fumo!("cache", "stats", "--json").json.values_at(:entries, :bytes)
    fumo!("cache", "prune", "--size", (bytes - 1).to_s)
    assert_equal [recent, *others].sort, cache_files
    fumo!("cache", "prune", "--days", "1")
    assert_equal 1, fumo!("cache", "clear", "--json").json.dig(:removed, :entries)
    assert_equal others.sort, cache_files
  end

  private

  # Checks the answers, and gives the numbers of compiles and of hits.
  def run_program(*prologue, env: {}, **options)
    outcome = ruby!(*prologue, "-e", PROGRAM, env: { "FUMO_JIT" => "always" }.merge(env), **options)
    numbers = outcome.output.split.map(&:to_i)
    assert_equal [[2000**2] * 2, ""], [numbers.first(2), outcome.errors]
    numbers.last(2)
  end
end
