# frozen_string_literal: true

require "time"
require_relative "command"

module Fumo
  module CLI
    # fumo cache. It sees only the files that Fumo names as its own, in the one folder that Fumo writes.
    class Cache < Command
      USAGE = "cache stats|list|verify|prune|clear [OPTIONS]"
      SUMMARY = "Look after the compiled kernels on disk"
      ACTIONS = {
        "stats" => "Count the entries and their bytes",
        "list" => "Show each entry, the most recently used first",
        "verify" => "Check each entry, and fail if one is damaged",
        "prune" => "Remove what is damaged, and what was used longest ago until the rest fit",
        "clear" => "Remove every entry, and no other file"
      }.freeze
      # A temporary file that is younger than this may be another process's write in progress.
      WRITE_SECONDS = 60

      private

      def define_options(parser)
        parser.separator Text.table(ACTIONS.map { |action| ["", *action] })
        parser.separator ""
        parser.on("--size BYTES", "For prune: the room to fit, such as 200M. By default FUMO_CACHE_SIZE") do |text|
          Tools.byte_count(text) or raise UsageError, "--size takes a whole number that may end in K, M, G or T"
        end
        parser.on("--days N", /\A\d+\z/, "For prune: also remove what has not been used for this long", &:to_i)
        super
      end

      def call(arguments)
        action, *rest = arguments
        raise UsageError, "choose one of #{ACTIONS.keys.join(", ")}" unless ACTIONS.key?(action)
        raise UsageError, "--size and --days are for prune" if action != "prune" && @options.slice(:size, :days).any?

        refuse_arguments(rest)
        @cache = Tools.cache_settings
        send(action) || 0
      end

      def entries(read: false) = Tools.cache_entries(read)

      def totals(entries) = { entries: entries.size, bytes: entries.sum { |entry| entry[:bytes] } }

      def describe(entries) = "#{Text.count(entries.size, "entry", "entries")}, #{Text.bytes(totals(entries)[:bytes])}"

      def stats
        all = entries
        report(@cache.merge(totals(all))) do
          Text.table([["folder", @cache[:folder] || "none"], ["enabled", @cache[:enabled] ? "yes" : "no"],
                      ["holds", describe(all)], ["capacity", Text.bytes(@cache[:capacity])]])
        end
      end

      def list
        listed = entries(read: true).map do |entry|
          target, kernel = entry[:label]&.split(" ", 2)
          { target: target, kernel: kernel, **entry.except(:label), used: Time.at(entry[:used]).iso8601 }
        end
        report(listed) do
          rows = listed.map do |entry|
            [entry[:target], entry[:kernel] || entry[:fault], Text.bytes(entry[:bytes]), entry[:used], entry[:file]]
          end
          Text.table([%w[target kernel size used file], *rows], right: [2])
        end
      end

      # Unfinished writes and other versions' entries are never read, so they are no fault.
      def verify
        all = entries(read: true).reject { |entry| entry[:foreign] }
        bad = all.select { |entry| entry[:fault] }
        report({ entries: all.size, bad: bad.map { |entry| entry.slice(:file, :fault) } }) do
          [*bad.map { |entry| "#{entry[:file]}: #{entry[:fault]}" },
           "#{bad.size} bad of #{Text.count(all.size, "entry", "entries")}#{"; run 'fumo cache prune'" if bad.any?}"]
        end
        bad.empty? ? 0 : 1
      end

      def prune
        before = entries(read: true)
        remove(before.select { |entry| expired?(entry) })
        Tools.trim_cache(@options[:size] || @cache[:capacity])
        report_removed(before)
      end

      def expired?(entry)
        age = Time.now.to_i - entry[:used]
        return age > WRITE_SECONDS if entry[:file].end_with?(".tmp")

        (entry[:fault] && !entry[:foreign]) || (@options[:days] && age >= @options[:days] * 86_400)
      end

      def clear
        before = entries
        remove(before)
        report_removed(before)
      end

      def remove(entries)
        entries.each do |entry|
          File.delete(File.join(@cache[:folder], entry[:file]))
        rescue Errno::ENOENT
          next
        end
      end

      def report_removed(before)
        kept = entries
        names = kept.to_h { |entry| [entry[:file], true] }
        removed = before.reject { |entry| names[entry[:file]] }
        report({ removed: totals(removed), kept: totals(kept) }) do
          "removed #{describe(removed)}; kept #{describe(kept)}"
        end
      end
    end
  end
end
