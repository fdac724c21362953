#include "engine/op.hpp"

#include <limits>

namespace fumo {

Number identity_of(Op combine, DType type) {
  if (combine == Op::Add || combine == Op::Mul) return Number::from_int(type, combine == Op::Mul ? 1 : 0);
  if (is_float(type)) return Number::from_double(type, std::numeric_limits<double>::quiet_NaN());
  return with_real_type(type, [&]<class T>(T) {
    const T value = combine == Op::Min ? std::numeric_limits<T>::max() : std::numeric_limits<T>::lowest();
    return type == DType::Bit ? Number::from_int(type, value != 0) : Number::from_bytes(type, &value);
  });
}

}  // namespace fumo
