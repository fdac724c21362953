# frozen_string_literal: true

require_relative "command_helper"
require_relative "promised_names"

# Runs the Ruby examples of the README and docs/, and follows their links.
#
# A page's examples run in order, as one script. On a line `code # => text`, the text, up to a colon and a remark,
# must be the value's `inspect`. A block that is fenced as "ruby Gemfile" is left out.
class DocsTest < Minitest::Test
  include CommandHelper

  ROOT = File.expand_path("../..", __dir__)
  PAGES = Dir.glob(["*.md", "docs/*.md"], base: ROOT).to_h { |name| [name, File.read(File.join(ROOT, name))] }
  GPU_PAGES = ["docs/cuda.md"].freeze
  CHECK = <<~'RUBY'
    def documented(text, value)
      raise "the page says #{text}, but it is #{value.inspect}" unless "#{text}: ".start_with?("#{value.inspect}: ")
    end
  RUBY

  # Everything else becomes blank lines, so that an error names the page's line.
  def self.script_of(page)
    lines = page.gsub(/^```ruby\n(.*?)^```\n|[^\n]*\n/m) { (code = Regexp.last_match(1)) ? "\n#{code}\n" : "\n" }
    lines.gsub(/^ *([^#\s].*?) +# => (.*)$/) { "documented(#{Regexp.last_match(2).dump}, (#{Regexp.last_match(1)}))" }
  end

  def ruby_command = [RbConfig.ruby]

  PAGES.each do |name, page|
    script = script_of(page)
    next if script.strip.empty?

    define_method(:"test_the_examples_of_#{name}") do
      GPU_PAGES.include?(name) ? (skip "these need a GPU" if Fumo.backend != :cuda) : only_in_the_plain_pass
      ruby!("-rfumo", "-rfumo/redirect", "-r", write("check.rb", CHECK), write(File.basename(name), script))
    end
  end

  def prose(page) = page.gsub(/^```.*?^```/m, "")

  def anchors(page) = prose(page).scan(/^#+ (.*)/).map { |(title)| title.downcase.gsub(/[^\w -]/, "").tr(" ", "-") }

  def test_links_lead_somewhere
    broken = PAGES.flat_map do |name, page|
      prose(page).gsub(/`.*?`/, "").scan(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/).filter_map do |file, anchor|
        target = File.expand_path(file.empty? ? File.basename(name) : file, File.join(ROOT, File.dirname(name)))
        found = File.exist?(target) && (anchor.empty? || anchors(File.read(target)).include?(anchor))
        "#{name}: #{file}##{anchor}" unless found
      end
    end
    assert_empty broken
  end

  def test_the_api_page_names_every_method
    internal = %i[coerce coerce_cast debug_info extract freeze marshal_dump marshal_load]
    names = PromisedNames::INSTANCE_METHODS.values.flatten + PromisedNames::REAL_MATH - internal
    page = PAGES.fetch("docs/api.md").delete("\\")
    assert_empty(names.reject { |name| page.match?(/[`.]#{Regexp.escape(name)}[` ]/) })
  end
end
