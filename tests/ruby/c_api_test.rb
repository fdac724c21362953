# frozen_string_literal: true

require "tmpdir"
require_relative "test_helper"

class CApiTest < Minitest::Test
  DFloat = Numo::DFloat
  # One size that is computed at once, and one that is recorded.
  SIZES = [12, LARGE].freeze

  def setup
    return if defined?(Probe)

    skip "Ruby's headers are not installed" unless File.exist?(File.join(RbConfig::CONFIG["rubyhdrdir"], "ruby.h"))
    Dir.mktmpdir do |folder|
      in_child(<<~RUBY, feature: "fumo/numo")
        Dir.chdir(#{folder.dump})
        load($0 = #{File.expand_path("c_api/extconf.rb", __dir__).dump})
        system("make", exception: true)
      RUBY
      require File.join(folder, "probe")
    end
  end

  def test_classes_are_those_of_numo
    assert_equal [Numo, Numo::Bit, Numo::UInt16, Numo::NArray::ShapeError], Probe::NAMED
  end

  def test_shapes
    array = DFloat.new(2, 3).seq
    assert_equal [[2, 3], 6, true], Probe.describe(array)
    assert_equal [[3, 2], 6, false], Probe.describe(array.transpose)
    assert_equal [[1, 1, 3, 1, 2, 1], 6, true], Probe.describe(array.reshape!(1, 1, 3, 1, 2, 1))
    assert_equal [[2], 2, true], Probe.describe(Numo::RObject[:a, :b].freeze)
    assert_raises(TypeError) { Probe.describe([1]) }
  end

  def test_new_arrays
    assert_array [Complex(0, -2), Complex(2, -2)], Probe.turns(2) * 2, Numo::DComplex
    assert_array [], Probe.turns(0)
    assert_array [[1], [2]], Probe.like(DFloat[[1.5], [2.5]]), Numo::Int32
  end

  def test_a_write_from_c_reaches_only_what_comes_after_it
    SIZES.each do |size|
      x = stored(DFloat.new(size).seq)
      before = [x + 1, x.dup]
      address = Probe.write_address(x)
      between = [x + 1, x.dup, x[(1..).step(3)] + 1, x[Numo::Int64.ones(size)] + 1]
      Probe.poke(address, 1, 50.0)
      assert_equal [2.0, 1.0], before.map { _1[1] }
      assert_equal [2.0, 1.0, 2.0, 2.0], [between[0][1], between[1][1], between[2][0], between[3][0]]
      assert_equal [50.0, 51.0], [x[1], (x + 1)[1]]
      Probe.poke(address, 1, 60.0)
      assert_equal 61.0, (x + 1)[1]
    end
  end

  def test_a_kept_address_sees_every_write_from_ruby
    SIZES.product(%i[read_address write_address]) do |size, kind|
      x = DFloat.new(size).seq
      address = Probe.send(kind, x)
      earlier = [x.dup, x + 1]
      seen = [-> { x.inplace + 1 }, -> { x.reverse.store(x) }, -> { x.store(DFloat.ones(size)) }, -> { x[1] = 7 },
              -> { x[[1, 1]] = [3, 4] }, -> { x.fill(9) }, -> { x.free }].map do |write|
        write.call
        Probe.peek(address, 1)
      end
      assert_equal [2, size - 1, 1, 7, 4, 9, 9], seen
      assert_equal [1.0, 2.0], earlier.map { _1[1] }
      assert_equal address, Probe.send(kind, x)
    end
  end

  def test_copies_that_share_elements_get_addresses_of_their_own
    x = stored(DFloat.new(LARGE).seq)
    first = Probe.read_address(x)
    copy = x.dup
    Probe.poke(Probe.write_address(copy), 2, -1.0)
    again = x.dup
    Probe.poke(Probe.write_address(x), 2, -2.0)
    assert_equal [-2.0, -2.0, -1.0, 2.0], [Probe.peek(first, 2), x[2], copy[2], again[2]]
  end

  def test_indices_that_c_changes_are_checked_again
    indices = Numo::Int64.zeros(LARGE)
    address = Probe.write_address(indices)
    assert_equal 5.0, DFloat[5, 6][indices][3]
    Probe.poke_int64(address, 3, 2)
    assert_raises(IndexError) { DFloat[5, 6][indices] }
  end

  def test_a_view_has_an_offset
    array = DFloat.new(3, 4).seq
    assert_equal [8.0, 7.0], [array[2, true], array[[7, 1]]].map { Probe.peek(Probe.read_address(_1), 0) }
  end

  def test_pointers_that_cannot_be_given
    assert_match(/unallocated/, assert_raises(RuntimeError) { Probe.read_address(DFloat.new(3)) }.message)
    assert_match(/frozen/, assert_raises(RuntimeError) { Probe.write_address(DFloat[1].freeze) }.message)
    assert_match(/cast it to UInt8/, assert_raises(TypeError) { Probe.read_address(Numo::Bit[1]) }.message)
    assert_match(/na_ndloop/, assert_raises(TypeError) { Probe.read_address(Numo::RObject[1]) }.message)
  end

  def test_a_loop_casts_broadcasts_and_extracts
    sum, ends = Probe.dots([1, 2], Numo::Int8[3, 4], 100)
    assert_equal [122.0, [1, 4]], [sum, ends.to_a]
    sums, ends = Probe.dots(DFloat.new(2, 2).seq.transpose[true, :new, true], [[1, 0], [0, 1], [1, 1]], 0)
    assert_array [[0, 4, 4], [2, 6, 8]], sums, DFloat
    assert_array [[[0, 0], [0, 1], [0, 1]], [[1, 0], [1, 1], [1, 1]]], ends, Numo::Int32
    assert_equal [[0], [0, 2]], Probe.dots(DFloat.new(0, 2), [1, 2], 0).map(&:shape)
  end

  def test_a_loop_refuses_what_does_not_fit
    assert_raises(Numo::NArray::ShapeError) { Probe.dots(DFloat.ones(2, 2), DFloat.ones(3, 2), 0) }
    assert_raises(Numo::NArray::DimensionError) { Probe.dots(1, [1], 0) }
    assert_match(/unallocated/, assert_raises(RuntimeError) { Probe.dots(DFloat.new(1), [1], 0) }.message)
    assert_match(/frozen/, assert_raises(RuntimeError) { Probe.negate(DFloat[1].freeze, true) }.message)
  end

  def test_a_loop_overwrites_only_its_operand_whether_or_not_it_says_so
    SIZES.product([true, false]) do |size, declared|
      x = stored(DFloat.new(size).seq)
      others = [x.dup, x + 1]
      Probe.negate(x, declared)
      assert_equal [-3.0, 3.0, 4.0], [x, *others].map { _1[3] }
    end
  end

  def test_a_loop_overwrites_views
    array = DFloat.new(2, 3).seq(1)
    Probe.negate(array[true, [2, 0]], true)
    Probe.negate(array[1, true], true)
    assert_array [[-1, 2, -3], [4, -5, 6]], array
  end

  def test_ruby_code_inside_a_loop_sees_each_step
    array = DFloat.ones(2, LARGE)
    sums = []
    Probe.negate(array, true) { sums << array.sum(axis: 1) }
    assert_equal [[-LARGE, LARGE], [-LARGE, -LARGE]], sums.map(&:to_a)
  end

  def test_a_loop_copies_nothing_and_leaves_no_mark
    array = DFloat.cast([1.0] * LARGE)
    counted = stats_during do
      assert_raises(IOError) { Probe.negate(array, true) { raise IOError } }
      [array + 1, array.dup]
    end
    assert_equal [0, 0], counted.values_at(:bytes_copied, :launches)
    assert_equal(-1.0, array[-1])
  end

  def test_a_function_that_walks_the_last_axis
    assert_array [[1, 2], [1.5, 2]], Probe.divide(DFloat[[1, 3], [2, 4]].transpose, [[1], [2]])
    assert_equal 1.5, Probe.divide(3, 2).extract
    array = DFloat[2, 4, 6]
    marked = array.reverse.inplace
    assert_same marked, Probe.divide(marked, [1, 2, 4])
    assert_array [0.5, 2, 6], array
    assert_raises(ZeroDivisionError) { Probe.divide([1, 2], 0) }
  end

  def test_objects_survive_the_collector_inside_a_loop
    texts = Probe.map_objects(Numo::Int32[[1, 2], [3, 4]].transpose, lambda { |number|
      GC.respond_to?(:compact) ? GC.compact : GC.start
      "n#{number}"
    })
    assert_array [%w[n1 n3], %w[n2 n4]], texts, Numo::RObject
    assert_equal false, Probe.map_objects(3, :even?.to_proc)
  end
end
