# frozen_string_literal: true

require "json"
require_relative "text"

module Fumo
  # What Fumo.profile gives. Each list is of Hashes, the longest time first.
  class Profile
    attr_reader :seconds

    def initialize(seconds:, rows:, events:)
      @seconds = seconds
      @rows = rows.each { |row| row[:lines] = row[:lines].map(&:scrub) }
      @events = events
    end

    # One for each kernel or library routine and each place that it came from.
    def kernels
      rows_of(:launch).map do |row|
        { name: row[:name], launches: row[:count], seconds: row[:seconds], bytes: row[:bytes],
          bytes_per_second: row[:seconds] > 0 ? row[:bytes] / row[:seconds] : 0.0, lines: row[:lines] }
      end
    end

    # Waits for the device. On the CPU, reads that had to compute something first.
    def waits = by_line(:wait)

    # Kernels that were compiled or loaded from disk.
    def compiles = by_line(:compile)

    def to_h = { backend: Fumo.backend, seconds: seconds, kernels: kernels, waits: waits, compiles: compiles }

    def to_s
      launches = kernels.sum { |kernel| kernel[:launches] }
      busy = kernels.sum { |kernel| kernel[:seconds] }
      summary = "#{Text.count(launches, "launch", "launches")} on #{Fumo.backend} took #{Text.seconds(busy)} " \
                "of #{Text.seconds(seconds)}\n"
      [summary, kernel_table(busy), line_table("waits", waits), line_table("compiles and loads", compiles)]
        .compact.join("\n")
    end

    alias inspect to_s

    # JSON in Chrome's trace format, which Perfetto opens. It has events only if the profile was taken with `trace`.
    def to_trace
      tracks = @events.map { |event| event[1] }.uniq.map do |device|
        { ph: "M", name: "thread_name", pid: Process.pid, tid: device + 2,
          args: { name: device < 0 ? "host" : "GPU #{device}" } }
      end
      JSON.generate(traceEvents: tracks + @events.sort_by { |event| event[2] }.map { |event| trace_event(*event) })
    end

    private

    def rows_of(kind) = @rows.select { |row| row[:kind] == kind }.sort_by { |row| -row[:seconds] }

    def by_line(kind) = rows_of(kind).map { |row| { line: row[:lines].first, **row.slice(:count, :seconds) } }

    def kernel_table(busy)
      return if kernels.empty?

      rows = kernels.map do |kernel|
        time, launches = kernel.values_at(:seconds, :launches)
        [kernel[:name], launches, Text.seconds(time), "#{busy > 0 ? (100 * time / busy).round : 0}%",
         Text.seconds(time / launches), (kernel[:bytes_per_second] / 1e9).round(1), Text.lines(kernel[:lines])]
      end
      Text.table([%w[kernel launches time share each GB/s from], *rows], right: 1..5)
    end

    def line_table(heading, entries)
      return if entries.empty?

      rows = entries.map { |entry| [entry[:count], Text.seconds(entry[:seconds]), Text.lines([*entry[:line]])] }
      Text.table([[heading, "time", "from"], *rows], right: 0..1)
    end

    def trace_event(index, device, start, duration)
      row = @rows[index]
      { ph: "X", name: row[:name], cat: row[:kind], pid: Process.pid, tid: device + 2,
        ts: (start * 1e6).round(3), dur: (duration * 1e6).round(3), args: { lines: row[:lines] } }
    end
  end
end
