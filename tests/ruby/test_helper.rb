# frozen_string_literal: true

require "minitest/autorun"
require "open3"
require "rbconfig"

require "fumo"
require "fumo/cumo"
require "fumo/numo"

# Assertions and fixtures that every test can use.
module FumoTestHelper
  NAMESPACES = [Numo, Cumo, Fumo].freeze
  INTEGER_TYPES = %i[Int8 Int16 Int32 Int64 UInt8 UInt16 UInt32 UInt64].freeze
  FLOAT_TYPES = %i[SFloat DFloat].freeze
  COMPLEX_TYPES = %i[SComplex DComplex].freeze
  NUMBER_TYPES = (INTEGER_TYPES + FLOAT_TYPES + COMPLEX_TYPES).freeze
  ALL_TYPES = [:Bit, *NUMBER_TYPES, :RObject].freeze

  # Enough elements that an operation is recorded rather than run at once.
  LARGE = 100_003

  # How much each counter of Fumo.stats grew while the block ran.
  def stats_during
    before = Fumo.stats
    yield
    Fumo.stats.select { |_, value| value.is_a?(Numeric) }.to_h { |name, value| [name, value - before[name]] }
  end

  # assert_launches(1) { ... } and the like. The expected count may be a Range.
  %i[flushes launches compiles syncs].each do |counter|
    define_method(:"assert_#{counter}") do |expected, message = nil, &block|
      counted = stats_during(&block).fetch(counter)
      assert_operator expected, :===, counted, [message, "number of #{counter}"].compact.join(": ")
    end
  end

  # Computes the arrays, so that what follows starts from stored data. Returns the one array, or all of them.
  def stored(*arrays)
    Fumo.eval(*arrays)
    Fumo.synchronize
    arrays.one? ? arrays.first : arrays
  end

  # Checks the elements, given as nested Arrays, and perhaps the class.
  def assert_array(expected, actual, type = nil)
    assert_instance_of type, actual if type
    assert_equal expected, actual.to_a
  end

  def assert_same_array(expected, actual, message = nil)
    assert_equal [expected.class, expected.shape], [actual.class, actual.shape], message
    assert expected.to_a == actual.to_a, -> { "#{message}\nexpected #{expected.inspect}\ngot #{actual.inspect}" }
  end

  # Yields each namespace, with Cumo and Fumo in compatible mode.
  def each_compatible_namespace(&block)
    with_compatible_mode(Cumo) { with_compatible_mode(Fumo) { NAMESPACES.each(&block) } }
  end

  def with_compatible_mode(namespace, enabled: true)
    before = namespace.compatible_mode_enabled?
    enabled ? namespace.enable_compatible_mode : namespace.disable_compatible_mode
    yield
  ensure
    before ? namespace.enable_compatible_mode : namespace.disable_compatible_mode
  end

  # Runs a script in a new interpreter with this load path. Returns its output, its errors and its status.
  def run_ruby(source, env: {})
    load_path = $LOAD_PATH.map { |path| File.expand_path(path) }.join(File::PATH_SEPARATOR)
    Open3.capture3({ "RUBYLIB" => load_path }.merge(env), RbConfig.ruby, "-e", source, binmode: true, rlimit_core: 0)
  end

  # The last value of a script, run after requiring `feature` in a new interpreter that must succeed.
  def in_child(source, env: {}, feature: "fumo")
    script = <<~RUBY
      answer = $stdout.dup
      $stdout.reopen($stderr)
      #{"require #{feature.dump}" if feature}
      answer.write(Marshal.dump(begin\n#{source}\nend))
    RUBY
    output, errors, status = run_ruby(script, env: env)
    assert_predicate status, :success?, errors
    Marshal.load(output) # rubocop:disable Security/MarshalLoad
  end
end

Minitest::Test.include(FumoTestHelper)
