# frozen_string_literal: true

require_relative "test_helper"

# Sizes and layouts that reach each way in which a GPU's kernel deals points out to threads, against plain Ruby.
class KernelShapesTest < Minitest::Test
  def sample(type, *shape) = stored(type.cast(Fumo::Int64.new(*shape).seq**2 * 31 % 1009 - 500))

  def on_gpu? = Fumo.backend == :cuda

  def plain_stencil(rows)
    rows.each_with_index.map do |row, y|
      row.each_with_index.map do |value, x|
        inside = y.between?(1, rows.size - 2) && x.between?(2, row.size - 2)
        inside ? value * 0.5 + (rows[y - 1][x] - rows[y + 1][x + 1] + row[x - 2]) * 0.25 : value
      end
    end
  end

  def test_steps_of_a_stencil_share_launches
    [[70, 132], [71, 65]].each do |shape|
      grid = sample(Fumo::DFloat, *shape)
      expected = 4.times.inject(grid.to_a) { |rows, _| plain_stencil(rows) }
      assert_launches(on_gpu? ? 2 : 1..4) do
        4.times do
          grid[1..-2, 2..-2] =
            grid[1..-2, 2..-2] * 0.5 + (grid[..-3, 2..-2] - grid[2.., 3..] + grid[1..-2, ..-4]) * 0.25
        end
        Fumo.eval(grid)
      end
      assert_array expected, grid
    end
  end

  def test_a_stencil_on_long_rows
    [[65, 1028], [64, 1027]].each do |shape|
      grid = sample(Fumo::SFloat, *shape)
      expected = 3.times.inject(grid.to_a) { |rows, _| plain_stencil(rows) }
      3.times do
        grid[1..-2, 2..-2] = grid[1..-2, 2..-2] * 0.5 + (grid[..-3, 2..-2] - grid[2.., 3..] + grid[1..-2, ..-4]) * 0.25
      end

      assert_array expected, grid
    end
  end

  def test_many_short_rows_take_one_launch
    [[33_000, 8], [9000, 30]].each do |shape|
      matrix = sample(Fumo::Int32, *shape)
      expected = matrix.to_a.map do |row|
        row.max.then { |top| row.map { top - _1 } }.then { |gaps| gaps.sum.then { |sum| gaps.map { _1 + sum } } }
      end
      gaps = matrix.max(axis: 1, keepdims: true) - matrix
      result = gaps + Fumo::Int32.cast(gaps.sum(axis: 1, keepdims: true))

      assert_launches(on_gpu? ? 1 : 1..3) { assert_array expected, result }
    end
  end

  def test_a_stencil_keeps_the_steps_that_are_asked_for
    wave = [sample(Fumo::Int32, 5001), sample(Fumo::Int32, 5001) + 1]
    expected = wave.map(&:to_a)
    6.times do
      before, now = wave.last(2)
      wave << now.dup.tap { |after| after[1..-2] = now[..-3] + now[2..] - before[1..-2] + now[1..-2] / 7 }
      old, line = expected.last(2)
      expected << [line[0], *(1..4999).map do |i|
                              line[i - 1] + line[i + 1] - old[i] + line[i].quo(7).truncate
                            end, line[-1]]
    end
    Fumo.eval(wave[4], wave[7])

    assert_equal expected, wave.map(&:to_a)
  end

  def test_a_shift_may_run_over_the_end_of_a_row
    grid = sample(Fumo::Int32, 65, 68)
    weights = sample(Fumo::Int32, 68)
    expected = grid.flatten.to_a
    factors = weights.to_a
    3.times do
      flat = grid.reshape(65 * 68)
      shifted = flat.dup.tap { |line| line[1..-2] = flat[..-3] - flat[2..] }
      grid = (shifted.reshape(65, 68) + weights) % 1000
      expected = [expected[0], *expected.each_cons(3).map { |a, _, b| a - b }, expected[-1]]
      expected = expected.each_with_index.map { |value, i| (value + factors[i % 68]) % 1000 }
    end

    assert_array expected, grid.flatten
  end

  def test_a_stencil_step_that_gathers
    places = Array.new(5000) { _1 * 7 % 100 }
    index = Fumo::UInt32.cast(places)
    table = sample(Fumo::Int32, 100)
    line = sample(Fumo::Int32, 5000)
    terms = table.to_a.values_at(*places)
    expected = 3.times.inject(line.to_a) do |old, _|
      [old[0], *old.each_cons(3).zip(terms).map { |(a, _, b), term| a - b + term }, old[-1]]
    end
    3.times { line[1..-2] = line[..-3] - line[2..] + table[index[..-3]] }

    assert_array expected, line
  end

  def test_transposed_and_ragged_maps
    [[200, 172], [171, 203], [3, 11_001]].each do |shape|
      matrix = sample(Fumo::Int32, *shape.reverse)
      column = sample(Fumo::Int32, shape[0], 1)
      expected = matrix.to_a.transpose.zip(column.to_a).map { |row, (term)| row.map { _1 + term } }

      assert_array expected, matrix.transpose + column
      assert_array expected, stored(matrix.transpose.dup) + column
    end
  end

  def test_edges_join_the_step_that_they_follow
    grid = sample(Fumo::Int32, 80, 90)
    top = sample(Fumo::Int32, 90)
    expected = grid.to_a.map { |row| [7, *row[1..-2].map { _1 * 2 }, 8] }
    expected[0] = top.to_a.map { _1 + 1 }
    assert_launches(on_gpu? ? 1 : 1..4) do
      grid *= 2
      grid[true, 0] = 7
      grid[true, -1] = 8
      grid[0, true] = top + 1
      Fumo.eval(grid)
    end

    assert_array expected, grid
  end

  def test_a_rotation_by_concatenating
    grid = sample(Fumo::Int32, 80, 90)
    rows = grid.to_a
    expected = rows.rotate(-1).zip(rows).map { |above, row| above.zip(row.rotate).map(&:sum) }
    assert_launches(on_gpu? ? 1 : 1..6) do
      grid = grid[-1.., true].concatenate(grid[..-2, true]) + grid[true, 1..].concatenate(grid[true, ..0], axis: 1)
      Fumo.eval(grid)
    end

    assert_array expected, grid
  end

  def test_a_wide_window
    grid = sample(Fumo::Int32, 170, 208)
    expected = grid.to_a.map { |row| row.each_cons(9).map(&:sum) }

    assert_array expected, Array.new(9) { grid[true, _1...(200 + _1)] }.inject(:+)
  end

  def test_maps_of_short_rows
    [[11_001, 3], [4700, 7]].each do |shape|
      matrix = sample(Fumo::Int32, *shape.reverse)
      row = sample(Fumo::Int32, shape[1])
      terms = row.to_a

      assert_array matrix.to_a.transpose.map { _1.zip(terms).map(&:sum) }, matrix.transpose + row
    end
  end

  def test_a_long_map_of_many_points
    column = sample(Fumo::UInt8, 1031, 1)
    row = sample(Fumo::UInt8, 1021)
    churn = ->(start) { (1..210).inject(start) { |value, step| value * 3 + step } }
    table = Array.new(256) { churn[_1] % 256 }
    terms = row.to_a
    expected = column.to_a.flat_map { |(term)| terms.map { table[(term + _1) % 256] } }

    assert_equal expected.pack("C*").hash, churn[stored(column + row)].to_binary.hash
  end

  def test_a_transposed_map_whose_extents_shrink
    [[200, 172], [210, 180], [2, 17_000], [17_000, 2]].each do |shape|
      matrix = sample(Fumo::Int32, *shape)

      assert_array matrix.to_a.transpose, matrix.transpose * 1
    end
  end

  def test_gathering_from_a_transposed_view
    [[172, 200], [203, 171], [21, 23, 75]].each do |shape|
      view = sample(Fumo::Int32, *shape).transpose
      places = Array.new(shape[-1] + 3) { _1 * 7 % shape[-1] }

      assert_array view.to_a.values_at(*places), view[stored(Fumo::Int32.cast(places)), false] * 1
    end
  end

  def test_a_transposed_middle_axis
    cube = sample(Fumo::Int16, 5, 100, 70)

    assert_array cube.to_a.map(&:transpose), cube.transpose(0, 2, 1) * 1
  end

  def test_reductions_down_columns
    [[300, 120], [20, 2000], [17_000, 8], [301, 121]].each do |shape|
      matrix = sample(Fumo::DFloat, *shape)
      columns = matrix.to_a.transpose

      assert_array columns.map(&:sum), matrix.sum(axis: 0)
      assert_array columns.map { |column| column.max.then { |top| column.map { _1 - top } } }.transpose,
                   matrix - matrix.max(axis: 0)
    end
  end

  def test_reductions_of_a_transposed_view
    cube = sample(Fumo::Int32, 30, 7, 50).transpose
    planes = cube.to_a

    assert_equal planes.flatten.sum, cube.sum.to_i
    assert_array [planes.transpose.map { [_1.flatten.max] }], cube.max(axis: [0, 2], keepdims: true)
    assert_array planes.map { _1.flatten.sum }, cube.sum(axis: [1, 2])
    assert_array planes.map { |plane| plane.map(&:sum) }, cube.sum(axis: 2)
    assert_array planes.map { |plane| [plane.transpose.map(&:min)] }, cube.min(axis: 1, keepdims: true)
  end

  def test_compound_reductions_of_a_transposed_view
    cube = Fumo::DFloat.cast(sample(Fumo::Int32, 30, 7, 50)).tap { _1[3, 4, 5] = Float::NAN }.transpose
    %i[mean var stddev rms kahan_sum].each do |name|
      found, expected = [cube, cube.dup].map { _1.send(name, axis: [0, 2], keepdims: true, nan: true) }
      assert_equal [1, 7, 1], found.shape
      expected.to_a.flatten.zip(found.to_a.flatten) { |wanted, value| assert_in_delta wanted, value, 1e-6, name }
    end
    bits = cube.transpose.gt(3).transpose
    assert_array bits.to_a.map { _1.flatten.sum }, bits.count(axis: [1, 2])
  end

  def test_rows_of_every_kind
    [[300, 12], [300, 30], [7, 333], [140, 700], [130, 8200]].each do |shape|
      matrix = sample(Fumo::SFloat, *shape)
      expected = matrix.to_a.map { |row| row.sum.then { |total| row.map { _1 - total } } }

      assert_array expected, matrix - matrix.sum(axis: 1, keepdims: true)
    end
  end

  def test_a_short_row_is_added_in_order
    matrix = stored(Fumo::DFloat.new(400, 23).rand * 10**Fumo::DFloat.new(400, 23).rand(-9, 9))

    assert_array matrix.to_a.map { |row| row.inject(0.0, :+) }, matrix.sum(axis: 1)
  end

  def test_a_long_product_with_few_results
    left = stored(sample(Fumo::SFloat, 3, 33_000) % 5)
    right = stored(sample(Fumo::SFloat, 33_000, 8) % 3)
    columns = right.to_a.transpose

    assert_array left.to_a.map { |row| columns.map { |column| row.zip(column).sum { |a, b| a * b } } }, left.dot(right)
  end

  def test_a_long_reduction_ends_in_the_launch_that_begins_it
    vector = sample(Fumo::Int64, 300_001)
    values = vector.to_a
    [300_001, 200_000, 250_003, 250_003].each do |length|
      assert_launches(on_gpu? ? 1 : 1..2) { assert_equal values.first(length).sum, vector[...length].sum.to_i }
    end
  end

  def test_small_kernels_follow_a_larger_one_as_they_grow
    [[40, 100], [45, 100], [90, 300], [130, 1500], [130, 9000], [33, 20]].each do |shape|
      matrix = sample(Fumo::Int32, *shape)
      sums = matrix.sum(axis: 0)
      centred = sums - sums.max
      expected = matrix.to_a.transpose.map(&:sum).then { |all| all.max.then { |top| all.map { _1 - top } } }

      assert_array expected.zip(expected.reverse).map(&:sum), centred + centred.reverse
    end
  end

  def test_clipping_keeps_nan_and_the_sign_of_zero
    values = [Float::NAN, -0.0, 0.0, -9.0, 9.0, -Float::INFINITY, 2.0**-140]
    vector = stored(Fumo::SFloat.cast(values * 1000))
    [[-1.0, 2.0], [0.0, 2.0], [-1.0, -0.0], [Float::NAN, 1.0], [2.0**-130, 3.0]].each do |low, high|
      expected = values.map { _1 < low ? low : _1 }.map { high < _1 ? high : _1 }

      assert_equal expected.map(&:to_s) * 1000, vector.clip(low, high).to_a.map(&:to_s)
    end
  end

  def test_clipping_a_few_elements_on_the_host
    source = "Fumo::SFloat[-3, -0.0, 4, Float::NAN].clip(-1, 2).to_a.inspect"

    assert_equal "[-1.0, -0.0, 2.0, NaN]", in_child(source, env: { "FUMO_HOST_LIMIT" => nil })
  end

  # A block's spare threads gather too, so their totals must be real ones.
  def test_totals_as_a_gathers_positions
    table = stored(Fumo::DFloat.new(97).seq * 2)
    [[40, 300, 0], [300, 20, 1], [51, 301, 1]].each do |rows, columns, axis|
      matrix = sample(Fumo::Int32, rows, columns)
      lines = axis == 1 ? matrix.to_a : matrix.to_a.transpose
      expected = lines.map { |line| line.map { _1.clamp(0, 96) }.min * 2 + 1.0 }

      assert_array expected, table[matrix.clip(0, 96).min(axis: axis)] + 1
    end
  end

  def test_many_reductions_in_one_kernel
    vector = sample(Fumo::DFloat, 8000)
    values = vector.to_a
    30.times do
      vector -= vector.max
      top = values.max
      values = values.map { (_1 - top) * -1 }
      vector *= -1
    end

    assert_array values, vector
  end

  def test_launches_that_repeat_take_each_turns_arguments
    matrix = sample(Fumo::Int64, 90, 70)
    rows = matrix.to_a
    8.times do |turn|
      part = matrix[turn..(60 + 2 * turn), true]
      result = 3.times.inject(part) { |m, _| (m + m.sum(axis: 0) + m.max(axis: 1, keepdims: true) + turn) % 97 }
      expected = 3.times.inject(rows[turn..(60 + 2 * turn)]) do |m, _|
        sums = m.transpose.map(&:sum)
        m.map { |row| row.max.then { |top| row.zip(sums).map { |value, sum| (value + sum + top + turn) % 97 } } }
      end

      assert_array expected, result
    end
  end
end
