# frozen_string_literal: true

# Continues a text with GPT-2. The model's folder needs config.json, model.safetensors, vocab.json and merges.txt,
# as published at https://huggingface.co/openai-community/gpt2.
require "optparse"
require_relative "gpt2/model"
require_relative "gpt2/tokenizer"

options = { tokens: 40, temperature: 0.0, seed: 1 }
parser = OptionParser.new("Usage: gpt2.rb [options] MODEL_FOLDER PROMPT") do |rules|
  rules.on("--tokens COUNT", Integer, "How many to add (40)")
  rules.on("--temperature T", Float, "0, the default, always takes the likeliest token")
  rules.on("--seed SEED", Integer, "For sampling (1)")
  rules.on("--ids", "Print the new tokens' numbers rather than text")
end
folder, prompt, extra = parser.parse(ARGV, into: options)
abort parser.help if prompt.nil? || extra || options[:tokens] < 1 || options[:temperature] < 0
missing = %w[config.json model.safetensors vocab.json merges.txt].reject { |name| File.file?(File.join(folder, name)) }
abort "#{folder} lacks #{missing.join(", ")}" if missing.any?

tokenizer = GPT2::Tokenizer.new(folder)
model = GPT2::Model.new(folder)
ids = tokenizer.encode(prompt)
ids = [model.end_of_text] if ids.empty?
if ids.size + options[:tokens] > model.context
  abort "The prompt has #{ids.size} tokens, and the model takes #{model.context} in all: ask for fewer --tokens"
end

Fumo::NArray.srand(options[:seed])
$stdout.sync = true
print prompt unless options[:ids]
times = []
model.generate(ids, options[:tokens], temperature: options[:temperature]) do |id|
  times << Process.clock_gettime(Process::CLOCK_MONOTONIC)
  print options[:ids] ? "#{id} " : tokenizer.bytes_of(id)
end
puts
gaps = times.each_cons(2).map { |before, after| after - before }.sort
warn "#{(1 / gaps[gaps.size / 2]).round} tokens a second (median) on #{Fumo.backend}" if gaps.any?
