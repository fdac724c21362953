// The class tree of a namespace, and its constants.
#include <format>
#include <limits>
#include <tuple>
#include <type_traits>

#include "engine/half.hpp"
#include "ruby_ext/ext/exchange/exchange.hpp"
#include "ruby_ext/ext/methods.hpp"
#include "ruby_ext/ext/neural/neural.hpp"
#include "ruby_ext/ext/numbers.hpp"
#include "ruby_ext/ext/numerics/numerics.hpp"
#include "ruby_ext/ext/operands.hpp"

namespace fumo::ruby {
namespace {

constexpr std::array<std::pair<const char*, DType>, 6> kAliases{{
    {"Float16", DType::HFloat},
    {"BFloat16", DType::BFloat},
    {"Float32", DType::SFloat},
    {"Float64", DType::DFloat},
    {"Complex32", DType::SComplex},
    {"Complex64", DType::DComplex},
}};

/// Keeps the collector from moving what a Namespace refers to.
VALUE pinned(VALUE object) {
  rb_gc_register_mark_object(object);
  return object;
}

void define_sizes(VALUE klass, int bits) {
  rb_define_const(klass, "ELEMENT_BIT_SIZE", INT2FIX(bits));
  rb_define_const(klass, "ELEMENT_BYTE_SIZE", bits < 8 ? DBL2NUM(bits / 8.0) : INT2FIX(bits / 8));
  rb_define_const(klass, "CONTIGUOUS_STRIDE", INT2FIX(std::max(1, bits / 8)));
}

void define_half_limits(VALUE klass, DType dtype) {
  const auto infinity = narrow_to_half(dtype, std::numeric_limits<float>::infinity());
  const int fraction_bits = half_fraction_bits(dtype);
  rb_define_const(klass, "MIN", DBL2NUM(widen_half(dtype, 1U << fraction_bits)));
  rb_define_const(klass, "MAX", DBL2NUM(widen_half(dtype, infinity - 1U)));
  rb_define_const(klass, "EPSILON", DBL2NUM(1.0 / (1 << fraction_bits)));
}

void define_limits(VALUE klass, DType dtype) {
  if (is_half(dtype)) return define_half_limits(klass, dtype);
  with_real_type(dtype, [&]<class T>(T) {
    const auto define_limit = [&](const char* name, T value) {
      rb_define_const(klass, name, to_ruby(info(dtype).real, &value));
    };
    define_limit("MIN", std::numeric_limits<T>::min());
    define_limit("MAX", std::numeric_limits<T>::max());
    if (std::is_floating_point_v<T>) define_limit("EPSILON", std::numeric_limits<T>::epsilon());
  });
}

auto seniority(DType dtype) {
  return std::tuple(among(kInexact, dtype), size_of(info(dtype).real), is_complex(dtype) || is_signed(dtype),
                    dtype != DType::Bit);
}

/// As in Numo, a pair of dtypes is listed only under its junior.
void define_upcasts(const Namespace& space, DType dtype) {
  const VALUE table = rb_hash_new();
  for (std::size_t i = 0; i < kDTypes.size(); ++i) {
    const auto other = static_cast<DType>(i);
    if (other == DType::Bit || seniority(other) < seniority(dtype)) continue;
    rb_hash_aset(table, space.class_of(other), space.class_of(upcast(space, dtype, other)));
  }
  for (const VALUE sample : {rb_ary_new(), INT2FIX(0), DBL2NUM(0), rb_dbl_complex_new(0, 0)}) {
    rb_hash_aset(table, rb_obj_class(sample), space.class_of(upcast_with(space, dtype, sample).value_or(dtype)));
  }
  rb_define_const(space.class_of(dtype), "UPCAST", rb_obj_freeze(table));
}

void define_robject(Namespace& space) {
  space.robject = pinned(rb_define_class_under(space.module, "RObject", space.narray));
  rb_define_alloc_func(space.robject, rb_get_alloc_func(rb_cObject));
  define_sizes(space.robject, sizeof(VALUE) * 8);
  const VALUE table = rb_hash_new();
  for (const VALUE other : space.classes) rb_hash_aset(table, other, space.robject);
  for (const VALUE other : {rb_cArray, rb_cInteger, rb_cFloat, rb_cComplex}) {
    rb_hash_aset(table, other, space.robject);
  }
  rb_define_const(space.robject, "UPCAST", rb_obj_freeze(table));
}

void define_classes(Namespace& space) {
  space.narray = pinned(rb_define_class_under(space.module, "NArray", rb_cObject));
  rb_undef_alloc_func(space.narray);
  for (const char* name : {"CastError", "DimensionError", "OperationError", "ShapeError", "ValueError"}) {
    rb_define_class_under(space.narray, name, rb_eStandardError);
  }
  for (std::size_t i = 0; i < kDTypes.size(); ++i) {
    const auto dtype = static_cast<DType>(i);
    const VALUE klass = pinned(rb_define_class_under(space.module, info(dtype).name.data(), space.narray));
    space.classes[i] = klass;
    rb_define_alloc_func(klass, allocate_array);
    define_sizes(klass, dtype == DType::Bit ? 1 : info(dtype).bytes * 8);
    if (dtype != DType::Bit) define_limits(klass, dtype);
    if (among(kInexact, dtype)) space.math_modules[i] = pinned(rb_define_module_under(klass, "Math"));
  }
  for (const auto& [name, dtype] : kAliases) rb_define_const(space.module, name, space.class_of(dtype));
  space.nmath = pinned(rb_define_module_under(space.module, "NMath"));
  define_robject(space);
  for (std::size_t i = 0; i < kDTypes.size(); ++i) define_upcasts(space, static_cast<DType>(i));
}

VALUE upcast_classes(VALUE klass, VALUE other) {
  if (klass == other) return klass;
  const auto listed = [](VALUE junior, VALUE senior) {
    return send(protect([&] { return rb_const_get(junior, rb_intern("UPCAST")); }), "[]", {senior});
  };
  const VALUE found = listed(klass, other);
  const bool has_table = RB_TYPE_P(other, T_CLASS) && rb_const_defined(other, rb_intern("UPCAST")) != 0;
  return found == Qnil && has_table ? listed(other, klass) : found;
}

VALUE element_byte_size(VALUE klass) {
  return protect([&] { return rb_const_get(klass, rb_intern("ELEMENT_BYTE_SIZE")); });
}

template <bool On>
VALUE set_compatible_mode(VALUE module) {
  namespace_of(module).compatible_mode = On;
  return Qnil;
}

VALUE compatible_mode_enabled(VALUE module) { return namespace_of(module).compatible_mode ? Qtrue : Qfalse; }

void define_compatible_mode(VALUE module) {
  define_singleton(module, "enable_compatible_mode", method<set_compatible_mode<true>>());
  define_singleton(module, "disable_compatible_mode", method<set_compatible_mode<false>>());
  define_singleton(module, "compatible_mode_enabled?", method<compatible_mode_enabled>());
}

}  // namespace

void define_namespace(Namespace& space) {
  if (space.narray != Qnil) return;
  const VALUE module = protect([&] { return rb_define_module(space.name); });
  if (rb_const_defined_at(module, rb_intern("NArray")) != 0) {
    fail(ErrorKind::Runtime,
         std::format("another {0}::NArray is already loaded; require Fumo's before anything requires {0}", space.name));
  }
  space.module = pinned(module);
  protect([&] {
    define_classes(space);
    return Qnil;
  });
  define_singleton(space.narray, "upcast", method<upcast_classes>());
  define_singleton(space.narray, "byte_size", method<element_byte_size>());
  if (space.usual_zero_dim != ZeroDim::Number) define_compatible_mode(module);
  for (const auto define_group : {define_creation, define_sequences, define_facts, define_indexing, define_views,
                                  define_operators, define_elementwise, define_math, define_iteration, define_bytes,
                                  define_c_api, define_numerics, define_neural}) {
    define_group(space);
  }
  define_memory_view_export(space);
}

}  // namespace fumo::ruby
