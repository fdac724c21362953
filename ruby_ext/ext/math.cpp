// NMath, which picks a dtype from its arguments, and the Math module of each float and complex dtype.
#include <format>

#include "engine/methods/activations.hpp"
#include "ruby_ext/ext/methods.hpp"
#include "ruby_ext/ext/nested.hpp"
#include "ruby_ext/ext/operands.hpp"
#include "ruby_ext/ext/scalar.hpp"

namespace fumo::ruby {
namespace {

struct Setting {
  Namespace& space;
  DType dtype;
};

/// Unlike an operator's, a Float argument here counts as a DFloat.
DType dtype_of_argument(const Namespace& space, VALUE argument) {
  if (is_array(argument)) return array_of(argument).dtype;
  switch (number_kind(argument)) {
    case NumberKind::Integer: return DType::Int32;
    case NumberKind::Float: return DType::DFloat;
    case NumberKind::Complex: return DType::DComplex;
    default: break;
  }
  const Survey found = survey_any(argument, space);
  if (found.needs_robject || !found.dtype) {
    fail(ErrorKind::Type, std::format("{} is unknown for {}::NMath", class_name(argument), space.name));
  }
  return *found.dtype;
}

Setting setting_for(VALUE module, Kinds kinds, std::initializer_list<VALUE> arguments) {
  Namespace& space = namespace_of(module);
  if (module != space.nmath) {
    const auto* found = std::ranges::find(space.math_modules, module);
    if (found == space.math_modules.end()) fail(ErrorKind::Type, "not one of the modules NMath and Math");
    return {space, static_cast<DType>(found - space.math_modules.begin())};
  }
  DType dtype = DType::Bit;
  for (const VALUE argument : arguments) dtype = upcast(space, dtype, dtype_of_argument(space, argument));
  if (dtype == DType::Bit) fail(ErrorKind::Type, std::format("{0}::Bit is unknown for {0}::NMath", space.name));
  if (is_integer(dtype)) dtype = DType::DFloat;
  require_method(space, dtype, kinds);
  return {space, dtype};
}

VALUE apply(Op op, Kinds kinds, VALUE module, VALUE x) {
  const auto [space, dtype] = setting_for(module, kinds, {x});
  const Updating updating({x});
  return deliver(space, map(op, Operand(x, dtype)), {x});
}

template <Op Operation, Kinds Defined>
VALUE unary(VALUE module, VALUE x) {
  return apply(Operation, Defined, module, x);
}

template <Op Operation>
VALUE binary(VALUE module, VALUE x, VALUE y) {
  const auto [space, dtype] = setting_for(module, kFloats, {x, y});
  const Operand first(x, dtype);
  const Operand second(y, dtype);
  const Updating updating({x, y});
  if (Operation != Op::Ldexp) return deliver(space, map(Operation, first, second), {x, y});
  return deliver(space, map(Operation, first, cast(second.array(), DType::Int32)), {x, y});
}

template <Array (*Activate)(const Array&)>
VALUE activation(VALUE module, VALUE x) {
  const auto [space, dtype] = setting_for(module, kFloats, {x});
  const Updating updating({x});
  return deliver(space, Activate(Operand(x, dtype).array()), {x});
}

VALUE fraction_and_exponent(VALUE module, VALUE x) {
  const auto [space, dtype] = setting_for(module, kFloats, {x});
  const Operand operand(x, dtype);
  const Updating updating({x});
  Array exponent = map(Op::FrexpExponent, operand);
  const VALUE fraction = deliver(space, map(Op::FrexpFraction, operand), {x});
  return rb_assoc_new(fraction, wrap(space, std::move(exponent)));
}

template <Op Operation, Kinds Defined = kInexact>
MethodRow row(const char* name) {
  return {Defined, name, method<unary<Operation, Defined>>()};
}

void define_functions(const Namespace& space, std::initializer_list<MethodRow> rows) {
  for (const MethodRow& function : rows) {
    define_singleton(space.nmath, function.names, function.body);
    for (std::size_t i = 0; i < kDTypes.size(); ++i) {
      if (!among(function.kinds, static_cast<DType>(i))) continue;
      define_singleton(space.math_modules[i], function.names, function.body);
    }
  }
}

void define_dispatch(const Namespace& space) {
  const auto math_of = [&](DType dtype) { return space.math_modules[static_cast<std::size_t>(dtype)]; };
  const VALUE table = rb_hash_new();
  for (std::size_t i = 0; i < kDTypes.size(); ++i) {
    const auto dtype = static_cast<DType>(i);
    if (dtype != DType::Bit) rb_hash_aset(table, space.classes[i], math_of(is_integer(dtype) ? DType::DFloat : dtype));
  }
  rb_hash_aset(table, rb_cInteger, rb_mMath);
  rb_hash_aset(table, rb_cFloat, rb_mMath);
  rb_hash_aset(table, rb_cComplex, math_of(DType::DComplex));
  rb_define_const(space.nmath, "DISPATCH", rb_obj_freeze(table));
}

}  // namespace

void define_math(Namespace& space) {
  define_functions(space, {
                              row<Op::Sqrt>("sqrt"),
                              row<Op::Cbrt>("cbrt"),
                              row<Op::Exp>("exp"),
                              row<Op::Exp2>("exp2"),
                              row<Op::Exp10>("exp10"),
                              row<Op::Log>("log"),
                              row<Op::Log2>("log2"),
                              row<Op::Log10>("log10"),
                              row<Op::Sin>("sin"),
                              row<Op::Cos>("cos"),
                              row<Op::Tan>("tan"),
                              row<Op::Asin>("asin"),
                              row<Op::Acos>("acos"),
                              row<Op::Atan>("atan"),
                              row<Op::Sinh>("sinh"),
                              row<Op::Cosh>("cosh"),
                              row<Op::Tanh>("tanh"),
                              row<Op::Asinh>("asinh"),
                              row<Op::Acosh>("acosh"),
                              row<Op::Atanh>("atanh"),
                              row<Op::Sinc>("sinc"),
                              row<Op::Erf, kFloats>("erf"),
                              row<Op::Erfc, kFloats>("erfc"),
                              row<Op::Expm1, kFloats>("expm1"),
                              row<Op::Log1p, kFloats>("log1p"),
                              {kFloats, "atan2", method<binary<Op::Atan2>>()},
                              {kFloats, "hypot", method<binary<Op::Hypot>>()},
                              {kFloats, "ldexp", method<binary<Op::Ldexp>>()},
                              {kFloats, "frexp", method<fraction_and_exponent>()},
                              {kFloats, "gelu", method<activation<gelu>>()},
                              {kFloats, "gelu_tanh", method<activation<gelu_tanh>>()},
                              {kFloats, "silu", method<activation<silu>>()},
                              {kFloats, "sigmoid", method<activation<sigmoid>>()},
                              {kFloats, "softplus", method<activation<softplus>>()},
                          });
  define_dispatch(space);
}

}  // namespace fumo::ruby
