// The dtype that an operation gives.
#pragma once

#include "engine/op.hpp"

namespace fumo {

/// Of an operation that is no cast, from the dtypes of its first and last operands.
constexpr DType result_type(Op op, DType first, DType last) {
  switch (info(op).yields) {
    case Yields::Second: return last;
    case Yields::Bit: return DType::Bit;
    case Yields::Real: return info(first).real;
    case Yields::Complex: return first == DType::SFloat ? DType::SComplex : DType::DComplex;
    case Yields::Int32: return DType::Int32;
    default: return first;
  }
}

}  // namespace fumo
