# frozen_string_literal: true

require_relative "test_helper"

# Sums, moments, extremes and running totals.
class ReductionTest < Minitest::Test
  NAN = Float::NAN
  INF = Float::INFINITY

  # The row-major positions in each row that `axes` of `shape` make.
  def rows_of(shape, axes)
    coordinates = shape.map { |extent| (0...extent).to_a }.then { |first, *rest| first.product(*rest) }
    coordinates.each_index.group_by { |i| coordinates[i].reject.with_index { |_, axis| axes.include?(axis) } }.values
  end

  def each_choice_of_axes
    random = Random.new(1)
    values = Array.new(5 * 12 * 31) { random.rand(-40..40) }
    [[0], [1], [2], [0, 1], [0, 2], [1, 2]].each { |axes| yield values, axes, rows_of([5, 12, 31], axes) }
  end

  def test_sums_and_extremes_along_any_axes
    each_choice_of_axes do |values, axes, rows|
      array = Numo::Int16.cast(values).reshape(5, 12, 31)
      %i[sum min max].each do |name|
        assert_equal rows.map { |row| values.values_at(*row).send(name) }, array.send(name, axis: axes).to_a.flatten
      end
    end
  end

  def test_the_first_of_equal_extremes_is_found_along_any_axes
    each_choice_of_axes do |values, axes, rows|
      [Numo::SFloat, Numo::Int64].each do |type|
        array = type.cast(values).reshape(5, 12, 31)
        places = rows.map { |row| values.values_at(*row).then { |line| line.index(line.max) } }
        assert_equal places, array.argmax(axis: axes).to_a.flatten
        assert_equal rows.zip(places).map { |row, place| row[place] }, array.max_index(axis: axes).to_a.flatten
      end
    end
  end

  def test_running_sums_along_any_axes
    each_choice_of_axes do |values, axes, rows|
      expected = []
      rows.each { |row| row.inject(0) { |total, i| expected[i] = total + values[i] } }
      assert_equal expected, Numo::Int32.cast(values).reshape(5, 12, 31).cumsum(axis: axes).to_a.flatten
    end
  end

  def test_result_types
    assert_array [200], Numo::Int8[[100, 100]].sum(axis: 1), Numo::Int64
    assert_array [40_000], Numo::UInt8[[200, 200]].prod(axis: 1), Numo::UInt64
    assert_array [0.25], Numo::Bit[[1, 0, 0, 0]].mean(axis: 1), Numo::DFloat
    assert_array [10.0], Numo::SComplex[[1 + 2i, -1 - 2i]].var(axis: 1), Numo::SFloat
    assert_array [[100, -56]], Numo::Int8[[100, 100]].cumsum(axis: 1), Numo::Int8
    assert_array [[1]], Numo::DFloat[[1, 2]].argmax(keepdims: true), Numo::Int32
  end

  def test_moments
    array = Numo::Int32[2, 4, 4, 4, 5, 5, 7, 9]
    assert_equal [5.0, 32 / 7.0, Math.sqrt(32 / 7.0), Math.sqrt(29)], [array.mean, array.var, array.stddev, array.rms]
    assert_in_delta 1.0, (Numo::DFloat[1, 2, 3] + 1e9).var, 1e-12
  end

  def test_a_zero_factor_outweighs_overflow_but_not_infinity
    assert_equal 0, Numo::SFloat.new(5000).seq.prod
    assert_predicate Numo::SFloat[*0..99, INF].prod, :nan?
  end

  def test_complex_products
    assert_array [-2 + 2i, 2i], Numo::DComplex[[1 + 1i, 1 + 1i, 1 + 1i], [1i, NAN, 2]].prod(axis: 1, nan: true)
    assert_equal(-1i, Numo::SComplex.new(LARGE).fill(1i).prod)
  end

  def test_sums_and_moments_skip_nan_when_asked
    array = Numo::DFloat[NAN, 1, NAN, 7]
    assert_predicate array.sum, :nan?
    assert_equal([8, 7, 4, 18, 5], %i[sum prod mean var rms].map { |name| array.send(name, nan: true) })
    assert_equal "[NaN, 1.0, 1.0, 8.0]", array.cumsum(nan: true).to_a.inspect
  end

  def test_extremes_skip_nan_unless_asked
    [Numo::SFloat, Numo::DFloat].each do |type|
      array = type[[NAN, -INF, NAN], [0.0, -0.0, NAN], [NAN, NAN, NAN], [-0.0, 0.0, -1]]
      assert_array [1, 0, 0, 0], array.argmax(axis: 1)
      assert_array [1, 0, 0, 2], array.argmin(axis: 1)
      assert_array [0, 2, 0, 2], array.argmin(axis: 1, nan: true)
      assert_equal "[-Infinity, 0.0, NaN, -1.0]", array.min(axis: 1).to_a.inspect
      assert_array [-INF, 0, 0, 0], array.minmax(axis: 1).last
      assert_equal "[NaN, NaN, NaN, 1.0]", array.ptp(axis: 1, nan: true).to_a.inspect
    end
  end

  def test_extremes_at_the_ends_of_each_integer_type
    INTEGER_TYPES.map { |name| Numo.const_get(name) }.each do |type|
      array = type[1, type::MAX, type::MIN, type::MAX, type::MIN]
      assert_equal [1, 2, [type::MIN, type::MAX]], [array.argmax, array.argmin, array.minmax]
    end
  end

  def test_kahan_sum_survives_cancellation
    random = Random.new(2)
    terms = Array.new(3000) { random.rand * (10**random.rand(-8..12)) }
    terms = (terms + terms.map(&:-@) + [0.1, 1e-3]).shuffle(random: random)
    assert_in_delta 0.101, Numo::DFloat.cast(terms).kahan_sum, 1e-16
    assert_equal 1 + 2i, Numo::DComplex[Complex(1e100, 1), Complex(1, 1), -1e100].kahan_sum
    assert_array [INF, 1e308, 1], Numo::DFloat[[1, INF], [1e308, 1], [NAN, 1]].kahan_sum(axis: 1, nan: true)
  end

  def test_a_long_running_sum_stays_accurate
    totals = Numo::SFloat.new(200_000).fill(0.1).cumsum
    assert_in_epsilon 20_000, totals[-1], 2e-5
  end

  def test_running_sums_do_not_depend_on_the_number_of_threads
    script = <<~RUBY
      terms = Fumo::SFloat.new(300_000).rand
      [terms.cumsum, terms.reshape(nil, 8).cumsum(axis: 0)].map(&:to_binary)
    RUBY
    results = %w[1 8].map { |threads| in_child(script, env: { "FUMO_BACKEND" => "cpu", "FUMO_THREADS" => threads }) }
    assert_equal 1, results.uniq.size
  end

  def test_in_place_running_sum_writes_through_a_view
    array = Numo::Int32[[1, 2], [3, 4]]
    array[true, 1].inplace.cumsum
    assert_array [[1, 2], [3, 6]], array
  end

  def test_nothing_is_computed_until_it_is_read
    array = stored(Fumo::SFloat.new(300, 400).seq)
    names = %i[sum prod mean var rms min minmax ptp argmax min_index cumsum sort sort_index argsort median]
    assert_launches(0) { names.each { |name| array.send(name, axis: 0) } }
  end

  def test_an_arg_reduction_does_not_store_its_operand
    array = stored(Fumo::SFloat.new(300, 400).seq)
    counts = stats_during { assert_array [399] * 300, ((array * 2) + 1).argmax(axis: 1) }
    assert_operator counts[:bytes_stored], :<, array.byte_size / 10
  end

  def test_bad_arguments
    array = Numo::DFloat.ones(2, 3)
    assert_raises(Numo::NArray::DimensionError) { array.argmax(axis: 2) }
    assert_raises(Numo::NArray::ShapeError) { Numo::DFloat[].cumsum }
    assert_raises(RuntimeError) { Numo::DFloat.new(2).var }
    assert_raises(RuntimeError) { array.freeze.inplace.cumsum }
  end
end
