# frozen_string_literal: true

require_relative "command_helper"

# fumo record and fumo warm.
class WarmTest < Minitest::Test
  include CommandHelper

  ON_CPU = { "FUMO_BACKEND" => "cpu" }.freeze
  # A GPU leaves the sine and the 2,000 elements pending, where a CPU computes them at once. The scan is a routine, and
  # the window grows past the lengths at which a reduction's plan changes.
  PROGRAM = <<~RUBY
    require "fumo"
    table = Fumo::SFloat.new(40, 2000).seq / 1000
    Fumo.eval(table)
    total = Integer(ARGV[0]).times.sum do |turn|
      bias = Fumo::NMath.sin(Fumo::SFloat.new(2000).seq)
      (table[0..(turn + 8), true] + bias).sum(axis: 0).cumsum[-1].to_f
    end
    puts total, *Fumo.stats.values_at(:compiles, :disk_hits)
  RUBY
  SUM = 'require "fumo"; (Fumo::%s.new(50_000).seq * 2).sum.to_f'

  def test_a_recording_on_the_cpu_warms_this_back_end_for_a_longer_run
    skip "nothing is compiled" if ENV["FUMO_JIT"] == "never"
    write("app.rb", PROGRAM)
    fumo!("record", "-o", "app.fumo", "--", *ruby_command, "app.rb", "6", env: ON_CPU)
    warmed = fumo!("warm", "app.fumo", "--json").json[:targets].first
    total, compiles, hits = ruby!("app.rb", "30").output.split.map(&:to_f)

    assert_equal 0, compiles, "warmed #{warmed}; cache:\n#{fumo("cache", "list").output}"
    assert_operator hits, :>, 0
    assert_in_epsilon expected_total(30), total, 1e-4
    assert_equal 0, fumo!("warm", "app.fumo", "--json").json.dig(:targets, 0, :compiled)
  end

  def test_recording_changes_no_result_and_gives_the_same_text_each_time
    only_in_the_plain_pass
    write("app.rb", PROGRAM)
    totals = %w[a b].map { |name| fumo!("record", "-o", name, *ruby_command, "app.rb", "4").output.lines.first }

    assert_equal [ruby!("app.rb", "4").output.lines.first] * 2, totals
    assert_equal File.read(path("a")), File.read(path("b"))
    assert_match(/call Scan SFloat \[1 2000 1\] Add/, File.read(path("a")))
  end

  def test_warming_for_gpus_needs_none
    only_in_the_plain_pass
    skip "needs NVRTC" unless Fumo::Native::Tools.findings.any? { |part| part[:name] == "NVRTC" && part[:found] }
    write("m", "fumo manifest 1\ngraph\n%0 stored SFloat [8]\n%1 map Exp SFloat [8] output (%0 at 0)\nend\n")
    outcome = fumo!("warm", "m", "--arch", "sm_80,sm_90", "--jobs", "2", env: { "CUDA_VISIBLE_DEVICES" => "" })
    listed = fumo!("cache", "list", "--json").json

    assert_match(%r{sm_90 \[#+\] 1/1}, outcome.errors)
    assert_equal %w[sm_80 sm_90], listed.map { |entry| entry[:target] }.sort
    assert(listed.all? { |entry| entry[:kernel].start_with?("map_exp_") })
    assert_fails 1, /does not know sm_999/, fumo("warm", "m", "--arch", "sm_999")
    assert_fails 1, /compute capability 2.0/, fumo("warm", "m", "--arch", "sm_20")
  end

  def test_each_shape_of_kernel_compiles_for_the_oldest_and_newest_gpus
    only_in_the_plain_pass
    nvrtc = Fumo::Native::Tools.findings.find { |part| part[:name] == "NVRTC" && part[:found] }
    skip "needs NVRTC 12.8" unless nvrtc && nvrtc[:detail].to_f >= 12.8
    write("app.rb", <<~RUBY)
      require "fumo"
      Fumo.eval(a = Fumo::SFloat.new(256, 256).seq)
      steps = a.dup.tap { |b| 3.times { b[1..-2, 1..-2] = b[..-3, 2..] + b[2.., ..-3] } }
      [steps, a.sum(axis: 0), Fumo::BFloat.cast(a).softmax, Fumo::HFloat.cast(a.transpose), a.cumsum].each(&:to_binary)
    RUBY
    fumo!("record", "-o", "m", *ruby_command, "app.rb")
    fumo!("warm", "m", "--arch", ENV.fetch("ARCHITECTURES", "sm_75,sm_120"))
    kinds = fumo!("cache", "list", "--json").json.select { |entry| entry[:target] == "sm_120" }.map { _1[:kernel] }

    assert_empty %w[stencil reduce row map scan] - kinds.map { |name| name[/[a-z]+/] }
  end

  def test_the_standard_set_has_the_simplest_kernels
    only_in_the_plain_pass
    require "fumo/cli"
    standard = ["standard", File.read(Fumo::CLI::Warm::STANDARD_SET)]
    a, b = stored(Fumo::DFloat.new(12_344).seq, Fumo::DFloat.new(12_344).seq)
    wanted = [a + b, a * 3, Fumo::NMath.exp(a)].map { |result| Fumo.explain(result).source }

    assert_empty(wanted - Fumo::Native::Tools.kernel_sources(standard, :cpu).map { |source| source[:text] })
  end

  def test_servers_record_through_a_variable_even_if_they_are_killed
    only_in_the_plain_pass
    script = <<~RUBY
      %w[SFloat DFloat].each { |type| fork { eval(format(#{SUM.dump}, type)); exit! } }
      Process.waitall
      #{format(SUM, "Int32")}
      Process.kill(:KILL, Process.pid)
    RUBY
    texts = Array.new(2) do
      ruby("-e", script, env: { "FUMO_RECORD" => "server.fumo" })
      File.read(path("server.fumo"))
    end

    assert_equal %w[DFloat Int32 SFloat], texts.first.scan(/map Mul (\w+)/).flatten.sort
    assert_equal(*texts)
    fumo!("warm", "server.fumo")
  end

  def test_record_replaces_appends_and_loses_nothing_to_a_failure
    only_in_the_plain_pass
    record = lambda do |type, *options, status: 0|
      outcome = fumo("record", "-o", "m", *options, "--", *ruby_command, "-e", "#{format(SUM, type)}; exit #{status}")
      [outcome.status, *File.read(path("m")).scan(/map Mul (\w+)/).flatten.sort]
    end

    assert_equal [0, "Int32"], record.call("Int32")
    assert_equal [0, "SFloat"], record.call("SFloat")
    assert_equal [0, "DFloat", "SFloat"], record.call("DFloat", "--append")
    assert_equal [3, "DFloat", "Int32", "SFloat"], record.call("Int32", status: 3)
    assert_equal %w[m], Dir.children(@folder) - ["cache"]
  end

  def test_another_file_is_never_overwritten
    only_in_the_plain_pass
    write("app.rb", "puts 1\n")

    assert_fails 1, /app.rb is not a manifest/, fumo("record", "-o", "app.rb", "--", "true")
    assert_fails 1, /FUMO_RECORD.*app.rb:1/, ruby("-e", format(SUM, "Int32"), env: { "FUMO_RECORD" => "app.rb" })
    assert_equal "puts 1\n", File.read(path("app.rb"))
  end

  def test_warm_fails_where_it_could_keep_nothing
    only_in_the_plain_pass
    write("m", "fumo manifest 1\ngraph\n%0 constant SFloat [8] output\nend\n")
    write("damaged", "fumo manifest 1\n\nnonsense\n")

    assert_fails 1, /damaged:3: /, fumo("warm", "m", "damaged")
    assert_empty cache_files
    assert_fails 1, /No such file.*absent/, fumo("warm", "absent")
    assert_fails 1, /no cache folder/, fumo("warm", "m", env: { "FUMO_CACHE" => "0" })
    assert_fails 1, /cannot open/, fumo("warm", "m", env: { "FUMO_CACHE_DIR" => path("m/below") })
    assert_fails 1, /FUMO_CACHE_SIZE/, fumo("warm", "m", env: { "FUMO_CACHE_SIZE" => "100" })
  end

  private

  def expected_total(turns)
    bias = (0...2000).sum { |column| Math.sin(column) }
    (9...(9 + turns)).sum { |rows| (rows * 2000) * (rows * 2000 - 1) / 2000.0 + rows * bias }
  end
end
