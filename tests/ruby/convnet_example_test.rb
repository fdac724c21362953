# frozen_string_literal: true

require_relative "test_helper"

class ConvnetExampleTest < Minitest::Test
  EXAMPLE = File.expand_path("../../examples/convnet.rb", __dir__)

  def test_the_loss_falls
    skip "one CPU tier is enough" if ENV.key?("CUDA_STAND_IN") || ENV.fetch("FUMO_JIT", "auto") != "auto"
    output, errors, status = run_ruby("ARGV.replace(%w[40]); load #{EXAMPLE.dump}")
    assert_predicate status, :success?, errors
    losses = output.scan(/loss (\S+),/).flatten.map { |loss| Float(loss) }
    assert_operator losses.last, :<, losses.first / 2, output
    assert_operator Float(output[/([\d.]+)%/, 1]), :>, 40, "chance gives 25%\n#{output}"
  end
end
