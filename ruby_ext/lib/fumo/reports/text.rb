# frozen_string_literal: true

module Fumo
  # Tables and units for the reports.
  module Text
    module_function

    # Aligns the columns, to the right for those whose numbers are in `right`. The first row is the heading.
    def table(rows, right: [])
      rows = rows.map { |row| row.map(&:to_s) }
      widths = rows.transpose.map { |column| column.map(&:size).max }
      rows.map do |row|
        cells = row.each_with_index.map { |cell, i| right.include?(i) ? cell.rjust(widths[i]) : cell.ljust(widths[i]) }
        "#{cells.join("  ").rstrip}\n"
      end.join
    end

    def bytes(count)
      power = (1..4).count { |step| count >= 1024**step }
      power == 0 ? "#{count} B" : "#{(count / 1024.0**power).round(1)} #{"KMGT"[power - 1]}iB"
    end

    def seconds(time)
      return "#{time.round(2)} s" if time >= 1

      time >= 1e-3 ? "#{(time * 1e3).round(2)} ms" : "#{(time * 1e6).round(1)} us"
    end

    def count(number, noun, plural = "#{noun}s") = "#{number} #{number == 1 ? noun : plural}"

    # "app.rb:3,4 model.rb:9" for sites such as "/srv/app.rb:3".
    def lines(sites)
      sites.map { |site| site.scrub.rpartition(":") }.group_by(&:first).map do |file, places|
        "#{file.delete_prefix("#{Dir.pwd}/")}:#{places.map { |place| place.last.to_i }.sort.join(",")}"
      end.join(" ")
    end
  end

  private_constant :Text
end
