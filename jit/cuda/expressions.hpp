// The arithmetic primitives as CUDA expressions.
#pragma once

#include <string>

#include "engine/kernel.hpp"

namespace fumo::jit {

/// In a register, as the prelude names it.
std::string cuda_type(DType type);
/// In memory, where a Bit is a byte.
std::string cuda_stored_type(DType type);
/// The template that an operation needs beyond the prelude, if any.
const char* cuda_template_for(Op op);
std::string cuda_constant(const Number& number);
/// `operand_type` is that of the first operand.
std::string cuda_expression(Op op, DType type, DType operand_type, const std::array<std::string, 3>& in);

}  // namespace fumo::jit
