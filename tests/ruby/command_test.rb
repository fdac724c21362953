# frozen_string_literal: true

require_relative "command_helper"

# The fumo command's usage, run, doctor and profile.
class CommandTest < Minitest::Test
  include CommandHelper

  PROFILED = <<~RUBY
    require "numo/narray"
    x = Numo::SFloat.ones(50_000).tap { |ones| Fumo.eval(ones) }
    3.times do
      y = Numo::NMath.sqrt(x)
      Fumo.eval(y)
      puts y.sum
    end
    exit ARGV.size
  RUBY

  def test_help_and_bad_usage
    only_in_the_plain_pass
    help = ruby!(File.expand_path("../../ruby_ext/exe/fumo", __dir__), "--help").output

    assert_equal %w[run profile record warm cache doctor config], help.scan(/^  (\w+)/).flatten
    assert_match(/Usage: fumo warm.*--arch/m, fumo!("warm", "--help").output)
    assert_equal "fumo #{Fumo::VERSION}\n", fumo!("--version").output
    [[], %w[bake], %w[cache], %w[cache clear --days 1], %w[cache prune --size much], %w[doctor --loud], %w[run],
     %w[record -- true], %w[record -o m], %w[warm --arch sm_90;x], %w[warm --jobs 0]].each do |arguments|
      assert_fails 2, /\Afumo: .*\nTry 'fumo .*--help'/, fumo(*arguments)
    end
    assert_fails 1, /no script at absent.rb/, fumo("run", "absent.rb")
  end

  def test_run_stands_in_for_just_the_library_that_a_script_asks_for
    only_in_the_plain_pass
    write("a b.rb", <<~RUBY)
      library = ARGV.shift
      Kernel.require library if __FILE__ == $PROGRAM_NAME
      space = defined?(Cumo) ? Cumo : Numo
      p [space, space::Int32[1, 2].sum.to_i, Fumo.stats[:immediate] > 0, ARGV, DATA.read]
      exit 7
      __END__
      data
    RUBY

    { "numo/narray" => "Numo", "cumo/narray" => "Cumo" }.each do |library, name|
      assert_equal ["[#{name}, 3, true, [\"--help\"], \"data\\n\"]\n", "", 7],
                   fumo("run", "a b.rb", library, "--help").to_a
    end
  end

  def test_doctor_runs_a_kernel_on_the_back_end_that_it_names
    report = fumo!("doctor", "--json").json
    found = report[:findings].select { |finding| finding[:found] }.to_h { |finding| finding.values_at(:name, :detail) }

    assert_equal [true, Fumo.backend.to_s], report.values_at(:ok, :backend)
    assert_match(ENV["FUMO_JIT"] == "never" ? /interpreted/ : /compiled/, found["kernel"])
    assert_match(/sm_\d+/, found["GPU"]) if Fumo.backend == :cuda
  end

  def test_doctor_gives_the_fix
    only_in_the_plain_pass
    lacking = fumo!("doctor",
                    env: { "FUMO_LLVM_PATH" => "absent.so", "FUMO_BACKEND" => nil, "CUDA_VISIBLE_DEVICES" => "" })
    no_gpu = fumo("doctor", env: { "FUMO_BACKEND" => "cuda", "CUDA_VISIBLE_DEVICES" => "" })
    bad_value = fumo("doctor", env: { "FUMO_THREADS" => "many" })

    assert_match(/Back end: cpu, as there is no usable GPU.*missing +LLVM .*install LLVM 16.*interpreted/m,
                 lacking.output)
    assert_equal [1, 1], [no_gpu.status, bad_value.status]
    assert_match(/Back end: none, as FUMO_BACKEND=cuda, but/, no_gpu.output)
    assert_match(/FUMO_THREADS is "many"/, bad_value.output)
  end

  def test_profile_gives_kernels_and_waits_their_lines
    write("app.rb", PROFILED)
    outcome = fumo!("profile", "--json", "--trace", "trace.json", "app.rb")
    root = outcome.json[:kernels].find { |kernel| kernel[:name].start_with?("map_sqrt") }
    events = JSON.parse(File.read(path("trace.json")))["traceEvents"].select { |event| event["name"] == root[:name] }

    assert_equal "50000.0\n" * 3, outcome.errors
    assert_equal [3, 3 * 400_000, ["app.rb:4"]], root.values_at(:launches, :bytes, :lines)
    assert_equal([["app.rb:6", 3]], outcome.json[:waits].map { |wait| wait.values_at(:line, :count) })
    assert_equal(%w[X X X], events.map { |event| event["ph"] })
    assert_in_delta root[:seconds] * 1e6, events.sum { |event| event["dur"] }, 0.01
  end

  def test_profile_reports_on_a_script_that_fails
    only_in_the_plain_pass
    write("app.rb", PROFILED)
    outcome = fumo("profile", "app.rb", "--json", "x")

    assert_equal 2, outcome.status
    assert_match(/\A50000.0\n.*^map_sqrt_\h{6} +3 .* app.rb:4\n.*^ +3 .* app.rb:6$/m, outcome.output)
    assert_fails 1, /cannot write a trace/, fumo("profile", "--trace", "absent/trace.json", "app.rb")
  end
end
