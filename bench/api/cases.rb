# frozen_string_literal: true

require "stringio"
require_relative "inputs"

# The table of what is timed. Each line in cases/ gives a kind of input, method names, and how to call one on the
# Inputs `x`.
module ApiBench
  # `receiver` is :array, :class or :math. A case that moves no data stays out of the means.
  Case = Struct.new(:kind, :receiver, :name, :variant, :moves_data, :call) do
    def label = "#{kind}#{{ array: "#", class: ".", math: " NMath." }[receiver]}#{name}#{" #{variant}" if variant}"
    def selectors = [name.to_s, kind.to_s, label]
    def takes_array? = receiver != :class || variant == "of arrays"
  end

  CASES = {} # rubocop:disable Style/MutableConstant

  def self.timed(kind, names, variant = nil, on: :array, moves_data: true, &call)
    names.split.each do |name|
      kase = Case.new(kind, on, name.to_sym, variant, moves_data, call)
      CASES[kase.label] = kase
    end
  end

  def self.dataless(kind, names, variant = nil, **options, &call)
    timed(kind, names, variant, moves_data: false, **options, &call)
  end

  def self.quietly
    shown = $stdout
    $stdout = StringIO.new
    yield
  ensure
    $stdout = shown
  end
end

require_relative "cases/arrays"
require_relative "cases/host"
require_relative "cases/learning"

ApiBench::CASES.freeze
