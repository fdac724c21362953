# frozen_string_literal: true

require_relative "test_helper"

# A lost fusion still gives right numbers, so these count launches and bytes as well.
class FusionTest < Minitest::Test
  F = Fumo::SFloat
  M = Fumo::NMath

  def values(*shape) = stored(F.cast((Fumo::Int32.new(*shape).seq * 7919) % 101) / 101)

  def test_an_update_of_a_stepped_or_indexed_view_copies_nothing
    [(1..).step(2), Fumo::Bit.cast(Fumo::Int32.new(LARGE).seq % 2)].each do |odd|
      line = stored(Fumo::DComplex.new(LARGE).seq)
      view = line[odd]
      grown = stats_during do
        3.times { view.inplace + view }
        view.imag = 5
        Fumo.synchronize
      end

      assert_operator grown[:bytes_copied], :<, LARGE
      assert_array Array.new(LARGE) { |i| i.odd? ? Complex(8 * i, 5) : Complex(i, 0) }, line
    end
  end

  def test_an_update_in_place_may_swap_complex_parts
    [1, (1..).step(2)].each do |part|
      line = stored(Fumo::DComplex.new(LARGE).fill(Complex(3, 4)) + 0)
      line.slice(part).inplace.im

      assert_array [Complex(3, 4), Complex(-4, 3), Complex(3, 4)], line[0..2]
    end
  end

  def test_an_update_in_place_spares_other_readers
    line = stored(Fumo::Int32.new(LARGE * 2).seq)
    even = line[(0..).step(2)]
    doubled = even * 2
    [1, even.reverse].each { |term| even.inplace.public_send(:+, term) }

    assert_array Array.new(LARGE) { |i| 4 * i }, doubled
    assert_array [2 * LARGE] * LARGE, even
  end

  def assert_close(expected, actual)
    expected.flatten.zip(actual.to_a.flatten) { |want, got| assert_in_delta want, got, 1e-4 * [want.abs, 1].max }
  end

  def test_a_chain_with_two_outputs_is_one_launch
    x = values(LARGE)
    root = M.sqrt(x + 1)
    outputs = [(root * 2) + x, root - x]
    counts = stats_during { Fumo.eval(*outputs) }
    assert_equal [1, 2 * x.byte_size], counts.values_at(:launches, :bytes_stored)
    assert_close(x.to_a.first(9).map { |v| Math.sqrt(v + 1) - v }, outputs[1][0...9])
  end

  def test_several_reductions_along_rows_and_a_map_are_one_launch
    x = values(40, 300)
    e = M.exp(x - x.max(axis: 1, keepdims: true))
    share = e / e.sum(axis: 1, keepdims: true)
    counts = stats_during { Fumo.eval(share) }
    assert_equal [1, x.byte_size], counts.values_at(:launches, :bytes_stored)
    row = x[39, true].to_a.map { |v| Math.exp(v) }
    assert_close(row.map { |v| v / row.sum }, share[39, true])
  end

  def test_work_before_and_after_a_normalisation_joins_it
    x = values(40, 300)
    gain = values(300)
    centred = (x + gain).then { |y| y - y.mean(axis: 1, keepdims: true) }
    result = M.tanh(centred / M.sqrt((centred * centred).mean(axis: 1, keepdims: true) + 1e-5) * gain)
    assert_launches(1) { Fumo.eval(result) }
  end

  def test_a_broadcast_that_is_reduced_is_never_stored
    points = values(300, 3)
    offset = points[:new, true, true] - points[true, :new, true]
    force = (offset / M.sqrt((offset * offset).sum(axis: 2, keepdims: true) + 1)).sum(axis: 1)
    assert_operator stats_during { Fumo.eval(force) }[:bytes_stored], :<=, 8 * force.byte_size
    rows = points.to_a
    pulls = rows.map { |row| row.zip(rows[0]).map { |a, b| a - b } }
    scales = pulls.map { |pull| Math.sqrt(pull.sum(&:abs2) + 1) }
    assert_close(pulls.transpose.map { |axis| axis.zip(scales).sum { |pull, scale| pull / scale } }, force[0, true])
  end

  def test_the_nearest_of_a_few_centres_stores_only_the_labels
    points = values(2000, 8)
    centres = values(20, 8) * 0.9
    Fumo.eval(centres)
    labels = ((points[true, :new, true] - centres)**2).sum(axis: 2).argmin(axis: 1)
    counts = stats_during { Fumo.eval(labels) }
    assert_equal [1, labels.byte_size], counts.values_at(:launches, :bytes_stored)
  end

  def test_each_step_of_a_stencil_is_at_most_one_launch
    u = values(100, 100)
    3.times { u[1..-2, 1..-2] = (u[0..-3, 1..-2] + u[2..-1, 1..-2] + u[1..-2, 0..-3] + u[1..-2, 2..-1]) * 0.25 }
    assert_launches(Fumo.backend == :cuda ? 1 : 3) { Fumo.synchronize }
  end

  def test_a_gather_of_rows_fuses_with_its_reader
    table = values(500, 64)
    rows = stored((Fumo::Int32.new(200).seq * 7) % 500)
    sums = table[rows, true].sum(axis: 1)
    assert_operator stats_during { Fumo.eval(sums) }[:bytes_stored], :<, 200 * 64
    assert_close([table[7, true].to_a.sum], sums[1..1])
  end

  def test_copies_move_no_data_until_one_is_written
    x = values(LARGE)
    copies = nil
    counts = stats_during { Fumo.eval(*(copies = [x.dup, x.reshape(1, LARGE)])) }
    assert_equal [0, 0], counts.values_at(:launches, :bytes_copied)
    copies[0][0] = 5
    assert_equal [5, 0, 0], [copies[0][0], copies[1][0, 0], x[0]].map(&:to_f)
  end

  def test_a_value_that_a_second_flush_needs_is_stored_then
    x = values(LARGE)
    y = M.cos(x) + (x * x)
    assert_operator stats_during { y.min.to_f }[:bytes_stored], :<, y.byte_size
    assert_operator stats_during { y.max.to_f }[:bytes_stored], :>=, y.byte_size
    assert_launches(0) { Fumo.eval(y) }
  end

  def test_a_matrix_product_is_never_computed_twice
    a = values(80, 80)
    product = a.dot(a)
    (product + 1).sum.to_f
    assert_launches(0) { Fumo.eval(product) }
  end

  def test_without_fusion_each_operation_is_a_launch
    launches = in_child(<<~RUBY, env: { "FUMO_FUSION" => "0" })
      x = Fumo::DFloat.cast(Array.new(5000, 1.0))
      Fumo.eval((x + 1) * x - 2)
      Fumo.stats[:launches]
    RUBY
    assert_equal 3, launches
  end

  def test_more_inputs_than_a_kernel_has_arguments
    total = Array.new(700) { |i| Fumo::Int32.cast(Array.new(4100, i)) }.inject { |sum, term| sum + (term * 2) + 1 }
    assert_equal [(699 * 700) + 699], total.to_a.uniq
  end
end
