#include "engine/methods/activations.hpp"

#include <numbers>

#include "engine/methods/support.hpp"

namespace fumo {
namespace {

using namespace methods;

Array one_plus(const Array& x) { return map(Op::Add, x, number_like(x, 1)); }

/// `x` times a step that goes from 0 to 1 as `curve` goes from -1 to 1.
Array gated(const Array& x, const Array& curve) { return map(Op::Mul, times(x, 0.5), one_plus(curve)); }

}  // namespace

Array gelu(const Array& x) {
  return in_accumulator(x, [](const Array& v) { return gated(v, map(Op::Erf, times(v, 1 / std::numbers::sqrt2))); });
}

Array gelu_tanh(const Array& x) {
  return in_accumulator(x, [](const Array& v) {
    const Array cubic = map(Op::Fma, times(map(Op::Square, v), 0.044715), v, v);
    return gated(v, map(Op::Tanh, times(cubic, std::numbers::sqrt2 * std::numbers::inv_sqrtpi)));
  });
}

Array silu(const Array& x) {
  return in_accumulator(x, [](const Array& v) { return map(Op::Div, v, one_plus(map(Op::Exp, map(Op::Neg, v)))); });
}

Array sigmoid(const Array& x) {
  return in_accumulator(x, [](const Array& v) {
    const Array small = map(Op::Exp, map(Op::Neg, map(Op::Abs, v)));
    const Array top = map(Op::Select, map(Op::Lt, v, number_like(v, 0)), small, number_like(v, 1));
    return map(Op::Div, top, one_plus(small));
  });
}

Array softplus(const Array& x) {
  return in_accumulator(x, [](const Array& v) {
    const Array grown = map(Op::Exp, v);
    return map(Op::Select, map(Op::IsInf, grown), v, map(Op::Log, one_plus(grown)));
  });
}

}  // namespace fumo
