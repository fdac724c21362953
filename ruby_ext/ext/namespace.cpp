#include "ruby_ext/ext/namespace.hpp"

#include "ruby_ext/ext/handle.hpp"

namespace fumo::ruby {
namespace {

std::array<Namespace, 3> all_namespaces{{
    {.name = "Numo", .usual_zero_dim = ZeroDim::Number, .follows_cumo = false},
    {.name = "Cumo", .usual_zero_dim = ZeroDim::Array, .follows_cumo = true},
    {.name = "Fumo", .usual_zero_dim = ZeroDim::Scalar, .follows_cumo = true},
}};

bool owns_module(const Namespace& space, VALUE module) {
  return module == space.module || module == space.nmath || std::ranges::count(space.math_modules, module) > 0;
}

template <class Define>
void for_each_class(const Namespace& space, std::initializer_list<MethodRow> rows, const Define& define_on) {
  for (std::size_t i = 0; i < kDTypes.size(); ++i) {
    for (const MethodRow& row : rows) {
      if (among(row.kinds, static_cast<DType>(i))) define_on(space.classes[i], row.names, row.body);
    }
  }
}

}  // namespace

std::span<Namespace> namespaces() { return all_namespaces; }

Namespace& fumo_namespace() { return all_namespaces.back(); }

Namespace& namespace_of(VALUE object) {
  if (is_array(object)) return *static_cast<Handle*>(RTYPEDDATA_DATA(object))->space;
  const bool is_module = RB_TYPE_P(object, T_MODULE);
  const VALUE klass = RB_TYPE_P(object, T_CLASS) ? object : rb_obj_class(object);
  for (Namespace& space : all_namespaces) {
    if (space.narray == Qnil) continue;
    if (is_module ? owns_module(space, object) : RTEST(rb_class_inherited_p(klass, space.narray))) return space;
  }
  return fumo_namespace();
}

ArrayClass find_array_class(VALUE klass) {
  if (!RB_TYPE_P(klass, T_CLASS)) return {};
  for (; RTEST(klass); klass = rb_class_get_superclass(klass)) {
    for (Namespace& space : all_namespaces) {
      if (space.narray == Qnil) continue;
      const auto* found = std::ranges::find(space.classes, klass);
      if (found != space.classes.end()) return {&space, static_cast<DType>(found - space.classes.begin())};
    }
  }
  return {};
}

ArrayClass array_class(VALUE klass) {
  const ArrayClass found = find_array_class(klass);
  if (found.space == nullptr) fail(ErrorKind::Type, "a class of numeric arrays is needed here, such as DFloat");
  return found;
}

bool is_robject(VALUE object) {
  return RB_TYPE_P(object, T_OBJECT) && std::ranges::any_of(all_namespaces, [object](const Namespace& space) {
           return space.robject != Qnil && RTEST(rb_obj_is_kind_of(object, space.robject));
         });
}

void define_methods(const Namespace& space, std::initializer_list<MethodRow> rows) {
  for_each_class(space, rows, define);
}

void define_class_methods(const Namespace& space, std::initializer_list<MethodRow> rows) {
  for_each_class(space, rows, define_singleton);
}

}  // namespace fumo::ruby
