# frozen_string_literal: true

require "zlib"
require_relative "file_samples"
require_relative "../../examples/gpt2/model"
require_relative "../../examples/gpt2/tokenizer"

class ExamplesTest < Minitest::Test
  include FileSamples

  # The prompt's tokens, the greedy ones after it and the first logits, as the transformers library gives them.
  PROMPT = "These  cafés aren't 10 kernels"
  PROMPT_IDS = [281, 265, 69, 221, 277, 221, 65, 82, 69, 78, 280, 221, 17, 16, 278, 83].freeze
  GREEDY_IDS = [273, 271, 81, 96, 277, 277, 277, 202, 96, 155, 277, 111, 155, 221, 270, 277].freeze
  LOGITS = [4.8496933, 4.8174629, 4.8532224, 0.7574568].freeze

  def setup
    skip "whole programs compile too many kernels for the stand-in" if ENV["CUDA_STAND_IN"]
  end

  def example(name, *arguments)
    path = File.expand_path("../../examples/#{name}.rb", __dir__)
    output, errors, status = run_ruby("ARGV.push(#{arguments.map { _1.to_s.dump }.join(", ")}); load #{path.dump}")
    assert_predicate status, :success?, errors
    output
  end

  def test_gpt2_gives_the_tokens_of_transformers
    assert_equal GREEDY_IDS, example("gpt2", "--ids", "--tokens", 16, fixture("tiny_gpt2"), PROMPT).split.map(&:to_i)
  end

  def test_gpt2_gives_the_same_logits_when_the_prompt_comes_in_parts
    model = GPT2::Model.new(fixture("tiny_gpt2"))
    model.logits(PROMPT_IDS[0, 8], 0)
    LOGITS.zip(model.logits(PROMPT_IDS[8..], 8).to_a) { |expected, logit| assert_in_delta expected, logit, 1e-4 }
  end

  def test_gpt2_tokenizer
    tokenizer = GPT2::Tokenizer.new(fixture("tiny_gpt2"))
    assert_equal PROMPT_IDS, tokenizer.encode(PROMPT)
    text = "日本語 😀\t\n  <|endoftext|>it's"
    assert_equal text.b, tokenizer.encode(text).map { |id| tokenizer.bytes_of(id) }.join
  end

  # The same steps with Ruby's Floats, on a dish of 12 by 12.
  def gray_scott(steps)
    random = Random.new(1)
    rows, columns = Array.new(2) { random.rand(1..3).then { |start| start...(start + 8) } }
    cells = Array.new(144) { |at| rows.cover?(at / 12) && columns.cover?(at % 12) ? [0.5, 0.25] : [1.0, 0.0] }
    steps.times do
      cells = cells.each_with_index.map do |(u, v), at|
        next [u, v] unless at.divmod(12).all? { |index| index.between?(1, 10) }

        near_u, near_v = cells.values_at(at - 12, at + 12, at - 1, at + 1).transpose.map(&:sum)
        [u + 0.16 * (near_u - 4 * u) - u * v * v + 0.055 * (1 - u), v + 0.08 * (near_v - 4 * v) + u * v * v - 0.117 * v]
      end
    end
    cells.map(&:last)
  end

  def test_reaction_diffusion_draws_what_plain_ruby_computes
    expected = gray_scott(30)
    output = example("reaction_diffusion", "--size", 12, "--steps", 30, scratch("a.png"))
    assert_in_delta expected.sum / 144, Float(output[/0\.\d+/]), 2e-6
    png = File.binread(scratch("a.png"))
    assert_equal ["\x89PNG".b, 12, 12, "IDAT"], png.unpack("a4@16NN@37a4")
    greens = Zlib.inflate(png[41, png[33, 4].unpack1("N")]).unpack("x#{"xCx" * 12}" * 12)
    expected.zip(greens) { |v, green| assert_in_delta 20 + 225 * [v / 0.4, 1].min, green, 1.01 }
  end

  def test_kmeans_finds_three_squares
    points = [[0, 0], [50, 0], [0, 80]].product([1, -1], [1, -1]).map { |(x, y), dx, dy| "#{x + dx},#{y + dy}\n" }
    output = example("kmeans", "--clusters", 3, "--labels", scratch("labels.npy"), scratch("a.csv", points.join))
    assert_match(/Settled .* add up to 24.0$/, output)
    assert_equal ["[0.0, 0.0]", "[0.0, 80.0]", "[50.0, 0.0]"], output.scan(/^4 points around (.*)/).flatten.sort
    assert_equal [0, 1, 2], Fumo::NArray.load_npy(scratch("labels.npy")).to_a.each_slice(4).flat_map(&:uniq).sort
  end

  def test_conjugate_gradient_is_accurate_to_second_order
    coarse, fine = [32, 64].map { |size| Float(example("conjugate_gradient", "--size", size)[/\S+e-\d+/]) }
    assert_in_delta 4, coarse / fine, 0.05
    assert_operator fine, :<, 3e-5
  end
end
