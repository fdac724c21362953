# frozen_string_literal: true

require_relative "command_helper"

# The environment variables.
class SettingsTest < Minitest::Test
  include CommandHelper

  CHAIN = <<~RUBY
    require "fumo"
    x = Fumo::Int32.ones(50_000)
    40.times { x += 1 }
    puts x.to_a.last, Fumo.stats[:launches]
  RUBY

  def test_the_reference_page_is_current
    only_in_the_plain_pass
    page = File.read(File.expand_path("../../docs/settings.md", __dir__))

    assert_equal page, fumo!("config", "--markdown").output, "run: bin/fumo config --markdown > docs/settings.md"
  end

  def test_config_shows_what_is_in_force
    only_in_the_plain_pass
    env = { "FUMO_CACHE_SIZE" => "2048k", "CUMO_SHOW_WARNING" => "yes", "CUMO_SHOW_WARNING_ONCE" => "NO",
            "CUMO_MEMORY_POOL" => "OFF", "FUMO_MEMORY_POOL" => "1", "CUMO_ALLOW_TF32" => "false" }
    rows = fumo!("config", "--json", env: env).json.to_h { |row| [row[:name], row.values_at(:value, :set)] }

    assert_equal [["2M", true], ["1", false], ["1", true], ["1024", false]],
                 rows.values_at("FUMO_CACHE_SIZE", "FUMO_WARN_WAITS", "FUMO_MEMORY_POOL", "FUMO_HOST_LIMIT")
    assert_equal "0", rows.fetch("FUMO_ALLOW_TF32").first
  end

  def test_a_bad_value_is_refused_with_what_is_accepted
    only_in_the_plain_pass
    env = { "FUMO_JIT" => "often", "FUMO_THREADS" => "-1", "FUMO_CACHE_SIZE" => "9999999T", "FUMO_CACHE" => "off" }
    outcome = fumo("config", env: env)

    assert_equal [1, env.keys.sort], [outcome.status, outcome.errors.scan(/(\w+) is ".*", but must be/).flatten.sort]
    assert_fails 1, /FUMO_JIT is "often", but must be one of auto, always, never \(ArgumentError/,
                 ruby("-e", CHAIN, env: env.slice("FUMO_JIT"))
  end

  def test_an_unknown_name_is_a_warning
    only_in_the_plain_pass
    outcome = ruby!("-e", CHAIN, env: { "FUMO_TREADS" => "2" })

    assert_match(/\Afumo warning: FUMO_TREADS is not a setting.* FUMO_THREADS, [^\n]*\n\z/, outcome.errors)
  end

  def test_the_limits_of_fusion_change_the_cuts_only
    only_in_the_plain_pass
    limits = [{}, { "FUMO_FUSION" => "0" }, { "FUMO_FUSION_DEPTH" => "10" }, { "FUMO_FUSION_COST" => "10" }]
    values, launches = limits.map { |env| ruby!("-e", CHAIN, env: env).output.split.map(&:to_i) }.transpose

    assert_equal [[41] * 4, 1, 40], [values, *launches.first(2)]
    launches.last(2).each { |count| assert_includes 2..8, count }
  end

  def test_the_memory_limit_collects_before_it_raises
    outcome = ruby!("-rfumo", "-e", <<~RUBY, env: { "FUMO_MEMORY_LIMIT" => "2M" })
      20.times { Fumo.eval(Fumo::Int32.ones(100_000)) }
      begin
        Fumo.eval(Fumo::Int32.ones(600_000))
      rescue NoMemoryError, StandardError => e
        puts e.message, Fumo.stats[:peak_bytes]
      end
    RUBY
    message, peak = outcome.output.lines

    assert_match(/out of .* memory.*FUMO_MEMORY_LIMIT/, message)
    assert_includes 400_000..(2 << 20), peak.to_i
  end

  def test_sources_are_dumped_under_the_names_that_the_log_gives
    skip "nothing is compiled" if ENV["FUMO_JIT"] == "never"
    env = { "FUMO_DUMP_DIR" => "dump/here", "FUMO_LOG" => "debug", "FUMO_JIT" => "always" }
    name = ruby!("-e", CHAIN, env: env).errors[/map_add_\h{6}/]
    file = "#{name}.#{Fumo.backend == :cuda ? "cu" : "ll"}"

    assert_equal [file], Dir.children(path("dump/here"))
    assert_match(Fumo.backend == :cuda ? /__global__ .*#{name}\(/ : /define /, File.read(path("dump/here/#{file}")))
  end

  def test_waits_warn_with_their_line
    skip "needs the CUDA back end" unless Fumo.backend == :cuda
    write("app.rb", "require 'fumo'\n2.times { Fumo.synchronize }\nFumo.synchronize\n")
    lines = %w[1 once].map do |choice|
      ruby!("app.rb", env: { "FUMO_WARN_WAITS" => choice }).errors.scan(/app.rb:(\d): waiting for the device/).join
    end

    assert_equal %w[223 23], lines
  end
end
