# frozen_string_literal: true

require "rbs"
require_relative "test_helper"

class SignaturesTest < Minitest::Test
  def builder
    @builder ||= begin
      loader = RBS::EnvironmentLoader.new
      loader.add(path: Pathname(File.expand_path("../../ruby_ext/sig", __dir__)))
      RBS::DefinitionBuilder.new(env: RBS::Environment.from_loader(loader).resolve_type_names)
    end
  end

  def test_every_public_method_of_an_array_has_a_signature
    NAMESPACES.product(ALL_TYPES) do |xm, name|
      type = xm.const_get(name)
      declared = TypeName("::#{type}")
      assert_empty type.public_instance_methods - Object.instance_methods -
                   builder.build_instance(declared).methods.keys
      assert_empty type.public_methods - Object.methods - builder.build_singleton(declared).methods.keys
    end
  end

  def test_every_public_name_under_cuda_has_a_signature
    (Fumo::CUDA.constants - [:Cudnn]).map { |name| Fumo::CUDA.const_get(name) }.each do |owner|
      declared = TypeName("::#{owner}")
      assert_empty owner.singleton_methods(false) - builder.build_singleton(declared).methods.keys
      assert_empty owner.public_instance_methods(false) - builder.build_instance(declared).methods.keys
    end
  end
end
