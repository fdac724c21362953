# frozen_string_literal: true

require "fileutils"
require "json"
require "tmpdir"
require_relative "test_helper"

# Runs the fumo command and scripts in a folder of the test's own, with a cache of its own.
module CommandHelper
  Outcome = Struct.new(:output, :errors, :status) do
    def json = JSON.parse(output, symbolize_names: true)
  end

  def setup
    @folder = File.realpath(Dir.mktmpdir)
  end

  def teardown = FileUtils.remove_entry(@folder)

  # For what does not depend on the tier or the back end.
  def only_in_the_plain_pass
    skip "the plain CPU pass covers this" if ENV["FUMO_JIT"] || Fumo.backend != :cpu
  end

  def path(name) = File.join(@folder, name)

  def write(name, text) = path(name).tap { |file| File.binwrite(file, text) }

  def cache_files = Dir.glob(path("cache/*"))

  def ruby(*arguments, env: {}, **options)
    load_path = $LOAD_PATH.map { |folder| File.expand_path(folder) }.join(File::PATH_SEPARATOR)
    environment = { "RUBYLIB" => load_path, "FUMO_CACHE_DIR" => path("cache"), "FUMO_HOST_LIMIT" => nil }.merge(env)
    output, errors, status = Open3.capture3(environment, *ruby_command, *arguments,
                                            chdir: @folder, rlimit_core: 0, **options)
    Outcome.new(output, errors, status.exitstatus)
  end

  # RubyGems is most of a start.
  def ruby_command = [RbConfig.ruby, "--disable-gems"]

  def fumo(*arguments, **options) = ruby("-rfumo/cli", "-e", "exit Fumo::CLI.start(ARGV)", "--", *arguments, **options)

  def fumo!(...) = succeeded(fumo(...))

  def ruby!(...) = succeeded(ruby(...))

  def succeeded(outcome)
    assert_equal 0, outcome.status, outcome.output + outcome.errors
    outcome
  end

  def assert_fails(status, message, outcome)
    assert_equal status, outcome.status, outcome.errors
    assert_match message, outcome.errors
  end
end
