# frozen_string_literal: true

module ApiBench
  # One measurement of each library: seconds, a String for a failure, or nil.
  Row = Struct.new(:kase, :elements, :layout, :fumo, :numo) do
    def failed? = fumo.is_a?(String)

    # Above 1, Fumo is slower.
    def ratio = (fumo / numo if fumo.is_a?(Float) && numo.is_a?(Float))

    def takes_longer?(seconds, size)
      kase.moves_data && [fumo, numo].grep(Float).any? { |time| time * size / elements > seconds }
    end

    def badness = [failed? ? 1 : 0, ratio || 0, fumo.is_a?(Float) ? fumo : 0]
  end

  # Prints the rows, worst first, and then a summary for each size.
  class Report
    LINE = "%-42<label>s %9<size>s %-11<layout>s %12<fumo>s %12<numo>s %9<ratio>s  %<note>s"

    def initialize(rows)
      @rows = rows.select(&:fumo).sort_by(&:badness).reverse
    end

    def print(top: nil)
      puts format(LINE, label: "case", size: "elements", layout: "layout", fumo: "Fumo us", numo: "Numo us",
                        ratio: "Fumo/Numo", note: "").rstrip
      @rows.first(top || @rows.size).each { |row| puts line(row) }
      compared = @rows.select { |row| row.ratio && row.kase.moves_data }
      compared.group_by(&:elements).sort.each { |size, rows| puts "", summary(size, rows) }
    end

    private

    def line(row)
      notes = [("moves no data" unless row.kase.moves_data), ("Fumo: #{row.fumo}" if row.failed?),
               ("Numo: #{row.numo}" if row.numo.is_a?(String))]
      format(LINE, label: row.kase.label, size: row.elements, layout: row.kase.takes_array? ? row.layout : "-",
                   fumo: microseconds(row.fumo), numo: microseconds(row.numo),
                   ratio: row.ratio ? format("%.3f", row.ratio) : "-", note: notes.compact.join("; ")).rstrip
    end

    def microseconds(seconds) = seconds.is_a?(Float) ? format("%.2f", seconds * 1e6) : "-"

    def summary(size, rows)
      speed = Math.exp(-rows.sum { |row| Math.log(row.ratio) } / rows.size)
      "#{size} elements: #{speed.round(2)} times Numo's speed, as the geometric mean of #{rows.size} cases " \
        "that move data; slower in #{rows.count { |row| row.ratio > 1 }}"
    end
  end
end
