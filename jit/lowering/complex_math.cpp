// Complex functions, by the textbook formulas that give Numo's values and branch cuts.
#include <numbers>

#include "jit/lowering/definitions.hpp"

namespace fumo::jit::lowering {
namespace {

/// A real function, in double precision whatever the operands', so that SComplex products round just once.
Value wide(Op op, Value a, Value b = {}) {
  const Value first = convert(a, DType::DFloat);
  return primitive(op, first, b.id == kNoValue ? b : convert(b, DType::DFloat));
}

Parts convert(Parts z, DType type) { return {convert(z.re, type), convert(z.im, type)}; }
Parts scaled(Parts z, double factor) { return {z.re * factor, z.im * factor}; }
Parts plus(Parts a, Parts b) { return {a.re + b.re, a.im + b.im}; }
Parts times_i(Parts z) { return {-z.im, z.re}; }
Parts over_i(Parts z) { return {z.im, -z.re}; }
Parts swapped(Parts z) { return {z.im, z.re}; }
Value is_zero(Parts z) { return equal(z.re, 0) & equal(z.im, 0); }
Parts constant(Parts like, double real) { return {like.re.like(real), like.re.like(0)}; }

Parts sqrt(Parts z) {
  const Parts half = scaled(z, 0.5);
  const Value squared = hypotenuse(half.re, half.im) + abs(half.re);
  const Value root = sqrt(squared);
  const Value signed_root = select(half.im >= 0, root, -root);
  const Parts left = select(equal(squared, 0), constant(z, 0), {half.im / signed_root, signed_root});
  return select(half.re > 0, {root, half.im / root}, left);
}

Parts log(Parts z) { return convert({wide(Op::Log, hypotenuse(z.re, z.im)), wide(Op::Atan2, z.im, z.re)}, z.re.type); }

/// base^z, given the logarithm of the base.
Parts exp(Parts z, double log_base = 1) {
  const Parts power = scaled(convert(z, DType::DFloat), log_base);
  const Value size = convert(convert(wide(Op::Exp, power.re), z.re.type), DType::DFloat);
  return convert({size * wide(Op::Cos, power.im), size * wide(Op::Sin, power.im)}, z.re.type);
}

Parts sinh(Parts z) {
  return convert({wide(Op::Sinh, z.re) * wide(Op::Cos, z.im), wide(Op::Cosh, z.re) * wide(Op::Sin, z.im)}, z.re.type);
}

Parts cosh(Parts z) {
  return convert({wide(Op::Cosh, z.re) * wide(Op::Cos, z.im), wide(Op::Sinh, z.re) * wide(Op::Sin, z.im)}, z.re.type);
}

Parts tanh(Parts z) {
  const Value cosine = wide(Op::Cos, z.im);
  const Value sine = wide(Op::Sinh, z.re);
  const Value norm = cosine * cosine + sine * sine;
  const Value near = sine * wide(Op::Cosh, z.re) / norm;
  // Far from the imaginary axis `norm` overflows, though the result is near 1.
  const Value ratio = cosine / sine;
  const Value far = 1 / (wide(Op::Tanh, z.re) * (1 + ratio * ratio));
  return convert({select(abs(z.re) < 1, near, far), 0.5 * wide(Op::Sin, 2 * z.im) / norm}, z.re.type);
}

Parts root_of_one_minus_square(Parts z) {
  const Parts squared = square(z);
  return sqrt({1 - squared.re, -squared.im});
}

/// log(z + sqrt(z^2 + shift))
Parts inverse_hyperbolic(Parts z, double shift) {
  const Parts squared = square(z);
  return log(plus(sqrt({squared.re + shift, squared.im}), z));
}

Parts power(Parts base, Parts exponent) {
  const Value vanishes = is_zero(base) & (exponent.re > 0) & equal(exponent.im, 0);
  const Parts general = exp(multiply(exponent, log(base)));
  return select(is_zero(exponent), constant(base, 1), select(vanishes, constant(base, 0), general));
}

Parts cube_root(Parts z) {
  const Parts logarithm = log(z);
  return exp({logarithm.re / 3, logarithm.im / 3});
}

Parts sin(Parts z) { return swapped(sinh(swapped(z))); }

Parts cos(Parts z) {
  const Parts conjugate = cosh(swapped(z));
  return {conjugate.re, -conjugate.im};
}

}  // namespace

Parts lower_complex_math(Op op, Parts a, Parts b) {
  switch (op) {
    case Op::Arg: return {convert(wide(Op::Atan2, a.im, a.re), a.re.type)};
    case Op::Pow: return power(a, b);
    case Op::Sqrt: return sqrt(a);
    case Op::Cbrt: return cube_root(a);
    case Op::Exp: return exp(a);
    case Op::Exp2: return exp(a, std::numbers::ln2);
    case Op::Exp10: return exp(a, std::numbers::ln10);
    case Op::Log: return log(a);
    case Op::Log2: return scaled(log(a), std::numbers::log2e);
    case Op::Log10: return scaled(log(a), std::numbers::log10e);
    case Op::Sin: return sin(a);
    case Op::Cos: return cos(a);
    case Op::Tan: return swapped(tanh(swapped(a)));
    case Op::Sinc: return select(is_zero(a), constant(a, 1), divide(sin(a), a));
    case Op::Sinh: return sinh(a);
    case Op::Cosh: return cosh(a);
    case Op::Tanh: return tanh(a);
    case Op::Asin: return over_i(log(plus(root_of_one_minus_square(a), times_i(a))));
    case Op::Acos: return over_i(log(plus(a, times_i(root_of_one_minus_square(a)))));
    case Op::Atan: return scaled(times_i(log(divide({a.re, 1 + a.im}, {-a.re, 1 - a.im}))), 0.5);
    case Op::Asinh: return inverse_hyperbolic(a, 1);
    case Op::Acosh: return inverse_hyperbolic(a, -1);
    case Op::Atanh: return scaled(log(divide({1 + a.re, a.im}, {1 - a.re, -a.im})), 0.5);
    default: undefined(op, a.re.type == DType::SFloat ? DType::SComplex : DType::DComplex);
  }
}

}  // namespace fumo::jit::lowering
