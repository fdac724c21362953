# frozen_string_literal: true

require_relative "test_helper"
require_relative "promised_names"

class NamesTest < Minitest::Test
  def missing(table, spaces = NAMESPACES)
    table.flat_map do |types, names|
      spaces.product(types, names).reject { |space, type, name| yield space.const_get(type), name }
    end
  end

  def test_instance_methods
    assert_empty(missing(PromisedNames::INSTANCE_METHODS) { |type, name| type.public_method_defined?(name) })
  end

  def test_class_methods
    assert_empty(missing(PromisedNames::CLASS_METHODS) { |type, name| type.respond_to?(name) })
  end

  def test_constants
    assert_empty(missing(PromisedNames::CONSTANTS) do |type, name|
      (type.ancestors - Object.ancestors).any? { |owner| owner.const_defined?(name, false) }
    end)
  end

  def test_host_reads
    assert_empty(missing(PromisedNames::HOST_READS, [Cumo, Fumo]) { |type, name| type.public_method_defined?(name) })
  end

  def test_numo_has_no_host_reads_for_programs_to_mistake_it_by
    PromisedNames::HOST_READS.values.flatten.each { |name| refute_respond_to Numo::Bit[1], name }
  end

  def test_math_functions
    table = { FLOAT_TYPES => PromisedNames::REAL_MATH, COMPLEX_TYPES => PromisedNames::COMPLEX_MATH }
    assert_empty(missing(table) { |type, name| type::Math.respond_to?(name) })
    NAMESPACES.each { |xm| assert_equal xm::SFloat::Math, xm::NMath::DISPATCH[xm::SFloat] }
  end

  def test_aliases
    NAMESPACES.each do |xm|
      assert_equal [xm::SFloat, xm::DFloat, xm::SComplex, xm::DComplex],
                   [xm::Float32, xm::Float64, xm::Complex32, xm::Complex64]
    end
  end
end
