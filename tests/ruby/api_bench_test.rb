# frozen_string_literal: true

require_relative "test_helper"

class ApiBenchTest < Minitest::Test
  def bench(*arguments)
    run_ruby("ARGV.replace(#{arguments}); load #{File.expand_path("../../bench/api.rb", __dir__).dump}")
  end

  def test_no_public_method_is_missed
    _, errors, status = bench("--check")
    assert_predicate status, :success?, errors
  end

  def test_it_times_the_cases_asked_for
    output, errors, status = bench("--only", "tile,view", "--sizes", "16", "--layouts", "sliced", "--seconds", "0.001")
    assert_predicate status, :success?, errors
    assert_match(/^float#tile +16 sliced +\d/, output)
    assert_match(/^float#view .*moves no data$/, output)
  end

  def test_an_unknown_name_is_an_error
    _, errors, status = bench("--only", "summ")
    assert_equal [false, "unknown method or layout: summ\n"], [status.success?, errors]
  end
end
