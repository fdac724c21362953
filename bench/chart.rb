#!/usr/bin/env ruby
# frozen_string_literal: true

# Draws Fumo's speed-up over each kind of peer as SVG, from the workload runners' JSON lines.
# Usage: bench/chart.rb TITLE FILE [TITLE FILE...] >chart.svg

require "json"

# One panel for each file, with a logarithmic axis.
module Chart
  PEERS = {
    "Numo" => [%w[numo], "#c0392b"],
    "best eager" => [%w[numpy cupy torch], "#e69f00"],
    "best compiler" => [%w[jax.jit torch.compile torch.graphs], "#0072b2"]
  }.freeze
  PANEL = 450
  ROW = 22
  TOP = 56
  TICKS = [0.3, 1, 3, 10, 30, 100].freeze

  class << self
    def draw(panels)
      height = TOP + ROW * panels.map { |_, programs| programs.size }.max + 44
      parts = panels.each_with_index.map { |(title, programs), i| panel(title, programs, i * PANEL) }
      <<~SVG
        <svg xmlns="http://www.w3.org/2000/svg" width="#{PANEL * panels.size}" height="#{height}" font-family="sans-serif" font-size="12">
        <rect width="100%" height="100%" fill="white"/>
        #{[*parts, legend(height - 12)].flatten.join("\n")}
        </svg>
      SVG
    end

    private

    def x_of(ratio) = (205 + 100 * Math.log10(ratio)).round(1)

    def text(left, top, words, anchor = "start")
      %(<text x="#{left}" y="#{top}" text-anchor="#{anchor}">#{words.encode(xml: :text)}</text>)
    end

    def dot(left, top, colour) = %(<circle cx="#{left}" cy="#{top}" r="5" fill="#{colour}"/>)

    def panel(title, programs, left)
      bottom = TOP + ROW * programs.size - ROW / 2
      axis = TICKS.map do |tick|
        [%(<path d="M#{left + x_of(tick)} #{TOP - 12}V#{bottom}" stroke="#{tick == 1 ? "#333" : "#ddd"}"/>),
         text(left + x_of(tick), TOP - 18, "#{tick}×", "middle")]
      end
      rows = programs.each_with_index.map { |(name, runs), i| row(name, runs, left, TOP + ROW * i) }
      [text(left + 12, 18, title), axis, rows]
    end

    def row(name, runs, left, top)
      times = runs.to_h { |run| run.values_at("library", "us") }
      dots = PEERS.values.filter_map do |libraries, colour|
        best = times.values_at(*libraries).compact.min
        dot(left + x_of(best / times.fetch("fumo")), top, colour) if best
      end
      [text(left + 12, top + 4, name), dots]
    end

    def legend(top)
      PEERS.each_with_index.map do |(name, (_, colour)), i|
        [dot(18 + 135 * i, top - 4, colour), text(28 + 135 * i, top, "over #{name}")]
      end
    end
  end
end

abort "usage: bench/chart.rb TITLE FILE [TITLE FILE...]" if ARGV.empty? || ARGV.size.odd?
panels = ARGV.each_slice(2).map do |title, path|
  [title, File.readlines(path).map { |line| JSON.parse(line) }.group_by { |run| run["workload"] }]
end
puts Chart.draw(panels)
