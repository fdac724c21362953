# frozen_string_literal: true

require_relative "test_helper"

# Scans, sorts, arg reductions and scatters on awkward views, against plain Ruby.
class LayoutsTest < Minitest::Test
  NAN = Float::NAN

  # Each gives a stored view with the elements of an array.
  VIEWS = {
    contiguous: :dup.to_proc,
    transposed: ->(array) { array.transpose.dup.transpose },
    reversed: ->(array) { array.reverse.dup.reverse },
    offset: ->(array) { array.class.zeros(array.shape.map(&:succ))[*[1..] * array.ndim].store(array) },
    stepped: ->(array) { array.class.zeros(*array.shape[..-2], array.shape[-1] * 2)[false, (0..).step(2)].store(array) }
  }.freeze

  def setup = @random = Random.new(6)

  def drawn(type, shape, choices)
    type.cast(Array.new(shape.reduce(:*)) { choices.sample(random: @random) }).reshape(*shape)
  end

  def each_view(array) = VIEWS.each { |name, make| yield stored(make[array]), "#{name} #{array.class}#{array.shape}" }

  def lines_of(array, axis) = array.swapaxes(axis, -1).to_a.flatten.each_slice(array.shape[axis]).to_a

  def running_sums(line, total = 0) = line.map { |term| total += term }

  def test_scans_go_along_any_axis_of_any_view
    shapes = [[70, 131], [3001, 3], [3, 9001], [5, 37, 67], [2, 3, 35, 4], [2, 2, 3, 2, 5]]
    shapes.zip([Numo::SFloat, Numo::DFloat, Numo::HFloat].cycle) do |shape, type|
      array = drawn(type, shape, [-1, 0, 1])
      shape.each_index do |axis|
        expected = lines_of(array, axis).map { |line| running_sums(line) }
        each_view(array) { |view, name| assert expected == lines_of(view.cumsum(axis:), axis), "#{name} along #{axis}" }
      end
    end
  end

  def test_a_scan_of_a_constant_may_go_backwards
    assert_array [[2, 4, 6]] * 2, Numo::Int32.new(2, 3).fill(2).reverse.cumsum(axis: 1)
  end

  def test_a_long_scan_keeps_minus_zero_and_nan
    array = Numo::SFloat.new(30_000).fill(-0.0)
    array[25_000] = NAN
    assert_equal({ "-0.0" => 25_000, "NaN" => 5000 }, array.cumsum.to_a.map(&:to_s).tally)
  end

  def test_a_long_scan_of_halves_rounds_once
    assert_equal Numo::HFloat.cast(Numo::SFloat.new(30_000).seq(1)), Numo::HFloat.ones(30_000).cumsum
  end

  def test_a_write_to_the_operand_does_not_change_how_a_pending_scan_rounds
    array = stored(Numo::SFloat.new(900, 700).rand)
    view = array[(0..299).step(3), true].transpose
    expected = view.cumsum(axis: 0).to_binary
    pending = view.cumsum(axis: 0)
    array[0, 0] = 5
    assert_equal expected, pending.to_binary
  end

  def test_a_gpu_scans_views_and_halves_with_no_copy
    skip "the host packs them first" unless Fumo.backend == :cuda
    each_view(Numo::HFloat.new(40, 50, 60).rand) do |view, name|
      [0, 2].each { |axis| assert_launches(1, name) { Fumo.eval(view.cumsum(axis:)) } }
    end
  end

  def test_halves_sort_as_their_singles_do
    choices = [NAN, -NAN, 0.0, -0.0, Float::INFINITY, -Float::INFINITY] + Array.new(40) { @random.rand(-9.0..9.0) }
    [Numo::HFloat, Numo::BFloat].product([[500, 9], [20, 263], [1, 9001], [2, 9001]]) do |type, shape|
      halves = drawn(type, shape, choices)
      singles = Numo::SFloat.cast(halves)
      assert_equal singles.sort(axis: 1).to_a.inspect, halves.sort(axis: 1).to_a.inspect
      assert_same_array singles.argsort(1), halves.argsort(1)
    end
  end

  # Singles hold these values exactly, and are searched in another way.
  def test_wide_extremes_are_found_in_any_chunk_of_a_long_line
    singles = Numo::SFloat.new(131, 8101).rand(-200, 200).round
    [[true, 0, NAN], [0..-2, 1, NAN], [130, 2, 999], [true, 3, 0.0], [0, 3, -0.0], [77, 4, NAN]].each do |*at, value|
      singles[*at] = value
    end
    doubles = stored(Numo::DFloat.cast(singles))
    cases = [[:argmax, { axis: 0 }], [:argmin, { axis: 0, nan: true }], [:max_index, {}], [:argmax, { nan: true }]]
    cases.each { |name, options| assert_equal singles.send(name, **options), doubles.send(name, **options) }
    assert_equal singles.transpose.reverse(1).argmin(axis: 1), doubles.transpose.reverse(1).argmin(axis: 1)
    assert_equal singles.transpose.max_index, doubles.transpose.max_index
    rows = Array.new(140) { @random.rand(131) }
    assert_equal singles[rows, true].argmax(axis: 0), doubles[rows, true].argmax(axis: 0)
  end

  def test_the_first_extreme_is_the_first_in_the_views_own_order
    [Numo::SFloat, Numo::DFloat].each do |type|
      array = drawn(type, [17, 19, 23], [NAN, -0.0, 0.0, -1])
      [1, [0, 2], nil].each do |axis|
        each_view(array) { |view, name| assert_equal array.max_index(axis:), view.max_index(axis:), name }
      end
    end
  end

  def test_a_selection_from_a_selection_reads_and_writes_the_original
    rows, columns, again = [[90, 100], [60, 70], [80, 90]].map { |count, size| Array.new(count) { @random.rand(size) } }
    subscripts = [[again, true, true], [3.., 1, columns.map { _1 % 60 }], [again, (1..0).step(-1), [5, 5, 0]],
                  [[], true, 0]]
    subscripts.product([rows, rows.each_index.to_a.reverse]) do |inner, outer|
      base = Numo::Int32.new(100, 2, 70).seq
      view = base[outer, true, columns][*inner]
      positions = base[outer, true, columns].dup[*inner].dup
      assert_same_array positions, view.dup
      assert_written_in_order(base, positions.to_a.flatten, view) unless view.empty?
    end
  end

  def assert_written_in_order(base, positions, view)
    expected = base.to_a.flatten
    positions.each_with_index { |position, turn| expected[position] = -turn }
    view.store(view.class.new(view.shape).seq(0, -1))
    assert expected == base.to_a.flatten
  end

  def test_a_selection_from_a_selection_stores_no_position_for_each_element
    table = stored(Fumo::Int8.new(300, 1000).seq)
    batch = table[(0...300).to_a.shuffle(random: @random), true][(0...300).step(2).to_a, true].dup
    sizes = Fumo.explain(batch).kernels.sum { |kernel| kernel[:bytes] }
    assert_operator sizes, :<, 2 * table.byte_size
  end

  def test_wide_extremes_are_found_in_the_last_places_of_a_long_row
    rows = Numo::Int64.zeros(3, 400_003)
    [[0, -1], [1, 399_871], [1, -1], [2, 399_872]].each { |at| rows[*at] = 2**62 }
    assert_array [400_002, 399_871, 399_872], stored(rows).argmax(axis: 1)
    assert_array [400_002, 399_871, 399_872], stored(rows.transpose.dup).argmax(axis: 0)
  end

  def test_a_chain_of_selections_stops_compiling
    order = (0...200).to_a.shuffle(random: @random)
    view = stored(Fumo::Int32.new(200, 500).seq)
    turns = ->(count) { count.times { stored((view = view[order, true]).sum(axis: 1)) } }
    turns[12]
    assert_compiles(0) { turns[12] }
  end

  # A list that only a kernel has seen, and its positions.
  def pending_list(count, extent)
    list = stored(Fumo::Int32.new(count).rand(1000)) % extent
    [list, (list + 0).to_a]
  end

  def test_the_last_write_wins_along_each_list
    rows, row_places = pending_list(300, 40)
    columns, column_places = pending_list(70, 50)
    values = stored(Fumo::Int32.new(300, 2, 70).seq(1))
    expected = Array.new(40) { Array.new(2) { [0] * 50 } }
    row_places.product([0, 1], column_places).each.with_index(1) { |(i, j, k), value| expected[i][j][k] = value }
    each_view(Fumo::Int32.zeros(40, 2, 50)) do |target, name|
      assert_syncs(0) { Fumo.eval(target.tap { target[rows, true, columns] = values }) }
      assert_equal expected, target.to_a, name
    end
  end

  def test_the_last_write_wins_through_a_view_of_a_selection
    rows, places = pending_list(300, 40)
    values = stored(Fumo::Int32.new(300, 30).seq)
    target = Fumo::Int32.zeros(40, 30)
    target[rows, true].reverse(0).store(values)
    assert_array Array.new(40) { |row| (at = places.index(row)) ? values[299 - at, true].to_a : [0] * 30 }, target
  end

  def test_the_last_write_wins_where_sums_of_lists_repeat
    target = Fumo::Int32.zeros(199)
    target[(Fumo::Int64.new(100, 1).seq + Fumo::Int64.new(100).seq).flatten] = Fumo::Int32.new(10_000).seq
    assert_array [*(0..9900).step(100), *9901..9999], target
  end
end
