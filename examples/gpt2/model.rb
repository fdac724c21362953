# frozen_string_literal: true

require "fumo"
require "json"

module GPT2
  # The transformer, in plain array code. It keeps each position's keys and values, so a new token costs one row.
  class Model
    attr_reader :context, :end_of_text

    def initialize(folder)
      config = JSON.load_file(File.join(folder, "config.json"))
      layers, @heads, @width, @context, @epsilon, @end_of_text =
        config.fetch_values("n_layer", "n_head", "n_embd", "n_positions", "layer_norm_epsilon", "eos_token_id")
      @depth = @width / @heads
      @weights = Fumo::SFloat.load_safetensors(File.join(folder, "model.safetensors"))
                             .transform_keys { |name| name.delete_prefix("transformer.") }
      @caches = Array.new(layers) { Array.new(2) { Fumo::SFloat.zeros(@heads, @context, @depth) } }
    end

    # Yields up to `count` tokens that follow `prompt`.
    def generate(prompt, count, temperature: 0)
      ids = prompt
      position = 0
      count.times do
        id = choose(logits(ids, position), temperature)
        break if id == end_of_text

        yield id
        position += ids.size
        ids = [id]
      end
    end

    # The score of each token that could follow `ids`, which start at `position`.
    def logits(ids, position)
      span = position...(position + ids.size)
      embedding = @weights.fetch("wte.weight")
      x = embedding[ids, true] + @weights.fetch("wpe.weight")[span, true]
      @caches.each_with_index do |(keys, values), layer|
        name = "h.#{layer}"
        mixed = attend(linear(normalize(x, "#{name}.ln_1"), "#{name}.attn.c_attn"), keys, values, span)
        x += linear(mixed, "#{name}.attn.c_proj")
        x += linear(gelu(linear(normalize(x, "#{name}.ln_2"), "#{name}.mlp.c_fc")), "#{name}.mlp.c_proj")
      end
      embedding.dot(normalize(x[-1, true], "ln_f"))
    end

    private

    def linear(x, name) = x.dot(@weights.fetch("#{name}.weight")) + @weights.fetch("#{name}.bias")

    def normalize(x, name)
      centred = x - x.mean(axis: -1, keepdims: true)
      spread = Fumo::NMath.sqrt((centred * centred).mean(axis: -1, keepdims: true) + @epsilon)
      centred / spread * @weights.fetch("#{name}.weight") + @weights.fetch("#{name}.bias")
    end

    def gelu(x) = 0.5 * x * (1 + Fumo::NMath.tanh(Math.sqrt(2 / Math::PI) * (x + 0.044715 * x**3)))

    def softmax(x)
      powers = Fumo::NMath.exp(x - x.max(axis: -1, keepdims: true))
      powers / powers.sum(axis: -1, keepdims: true)
    end

    # Each of the query, the keys and the values is [head, position, depth].
    def attend(projected, keys, values, span)
      parts = projected.reshape(span.size, 3, @heads, @depth).transpose(1, 2, 0, 3)
      keys[true, span, true] = parts[1, false]
      values[true, span, true] = parts[2, false]
      seen = 0...span.end
      scores = parts[0, false].dot(keys[true, seen, true].transpose(0, 2, 1)) / Math.sqrt(@depth)
      scores += hide_the_future(span) if span.size > 1
      softmax(scores).dot(values[true, seen, true]).transpose(1, 0, 2).reshape(span.size, @width)
    end

    def hide_the_future(span) = Fumo::SFloat.new(span.size, span.end).fill(-1e30).triu(span.begin + 1)

    # With Gumbel noise added, the highest score is a sample of their softmax.
    def choose(scores, temperature)
      scores -= temperature * Fumo::NMath.log(-Fumo::NMath.log(scores.new_narray.rand)) if temperature > 0
      scores.argmax.to_i
    end
  end
end
