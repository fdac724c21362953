# frozen_string_literal: true

require "fumo"

module ApiBench
  # Finds the public methods that no case calls.
  module Coverage
    def self.missed(cases)
      covered = cases.map { |kase| [kase.receiver, kase.name] }
      (public_api - covered).map { |receiver, name| "#{name} (#{receiver})" }
    end

    def self.public_api
      types = Fumo.constants.map { |name| Fumo.const_get(name) }.grep(Class).select { |type| type <= Fumo::NArray }
      { array: types.flat_map { |type| own_methods(type, Object) },
        class: types.flat_map { |type| own_methods(type.singleton_class, Object.singleton_class) },
        math: Fumo::NMath::DISPATCH.values.uniq.grep_v(->(math) { math == Math }).flat_map(&:singleton_methods) }
        .flat_map { |receiver, names| [receiver].product(names.uniq) }
    end

    def self.own_methods(type, parent)
      type.public_instance_methods.reject { |name| parent <= type.instance_method(name).owner }
    end
  end
end
