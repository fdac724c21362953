#include "ruby_ext/ext/operands.hpp"

#include <format>

#include "ruby_ext/ext/nested.hpp"
#include "ruby_ext/ext/numbers.hpp"
#include "ruby_ext/ext/scalar.hpp"

namespace fumo::ruby {
namespace {

/// The narrowest dtype of `kind` with at least `bytes`, or else its widest.
DType dtype_of(Kind kind, std::int64_t bytes) {
  DType found = DType::Bit;
  for (std::size_t i = 0; i < kDTypes.size(); ++i) {
    if (kDTypes[i].kind != kind) continue;
    found = static_cast<DType>(i);
    if (kDTypes[i].bytes >= bytes) break;
  }
  return found;
}

/// Numo widens only Int8 to make room for an unsigned operand, and for UInt8 not even that.
DType upcast_signs(const Namespace& space, DType with_sign, DType without) {
  const bool widens = with_sign == DType::Int8 && (without != DType::UInt8 || space.follows_cumo);
  return dtype_of(Kind::Signed, std::max(size_of(with_sign), size_of(without) * (widens ? 2 : 1)));
}

/// A pending Scalar in `dtype`, unless only its value can tell whether the conversion raises.
std::optional<Array> pending_as(VALUE scalar, DType dtype) {
  std::optional<Array> value = pending_value(scalar);
  if (!value || value->dtype == dtype) return value;
  const DType from = value->dtype;
  if (is_complex(from) && !is_complex(dtype)) return std::nullopt;
  if (is_integer(dtype)) {
    if (is_float(from) || from == DType::UInt64) return std::nullopt;
    const Bounds known = known_bounds(*value);
    const Bounds accepted = accepted_integers(dtype);
    if (known.low < accepted.low || known.high > accepted.high) return std::nullopt;
  } else if (is_integer(from) && info(dtype).real == DType::SFloat) {
    value = cast(*value, DType::DFloat);  // An Integer is rounded twice on this way.
  }
  return cast(*value, dtype);
}

VALUE enumerated(VALUE value, DType dtype) {
  const ID to_a = rb_intern("to_a");
  const VALUE list = protect([&] { return rb_check_funcall(value, to_a, 0, nullptr); });
  if (list == Qundef) fail(ErrorKind::Cast, std::format("cannot cast {} to {}", class_name(value), info(dtype).name));
  if (!RB_TYPE_P(list, T_ARRAY)) fail(ErrorKind::Type, "`to_a' did not return Array");
  return list;
}

}  // namespace

DType upcast(const Namespace& space, DType first, DType second) {
  if (first == second || second == DType::Bit) return first;
  if (first == DType::Bit) return second;
  if (is_integer(first) != is_integer(second)) return is_integer(first) ? second : first;
  if (is_half(first) && is_half(second)) return DType::SFloat;
  if (info(first).kind == info(second).kind) return size_of(first) > size_of(second) ? first : second;
  if (is_integer(first))
    return is_signed(first) ? upcast_signs(space, first, second) : upcast_signs(space, second, first);
  return dtype_of(Kind::Complex, 2 * std::max(size_of(info(first).real), size_of(info(second).real)));
}

std::optional<DType> upcast_with(const Namespace& space, DType dtype, VALUE other) {
  if (is_array(other)) return upcast(space, dtype, array_of(other).dtype);
  switch (number_kind(other)) {
    case NumberKind::Integer: return dtype;
    case NumberKind::Float:
    case NumberKind::OtherNumeric: return among(kInexact, dtype) ? dtype : DType::DFloat;
    case NumberKind::Complex: return among(kInexact, dtype) ? upcast(space, dtype, DType::SComplex) : DType::DComplex;
    case NumberKind::None: break;
  }
  if (RB_TYPE_P(other, T_ARRAY)) return dtype;
  if (is_robject(other)) return std::nullopt;
  fail(ErrorKind::Type,
       std::format("{} can't be coerced into {}::{}", class_name(other), space.name, info(dtype).name));
}

VALUE forward_to_robject(VALUE self, Args args) {
  return forward_to(send(namespace_of(self).robject, "cast", {self}), args);
}

void require_method(const Namespace& space, DType dtype, Kinds kinds) {
  if (among(kinds, dtype)) [[likely]]
    return;
  fail_with(rb_eNoMethodError, std::format("undefined method `{}' for {}::{}", rb_id2name(rb_frame_this_func()),
                                           space.name, info(dtype).name));
}

void check_castable(const Handle& from, DType to) {
  if (!is_complex(from.array.dtype) || is_complex(to) || from.array.size() == 0) return;
  fail(ErrorKind::Cast, std::format("unknown conversion from {0}::{1} to {0}::{2}", from.space->name,
                                    info(from.array.dtype).name, info(to).name));
}

Array to_array(VALUE value, DType dtype) {
  if (is_array(value)) {
    const Handle& handle = handle_of(value);
    check_castable(handle, dtype);
    return handle.array.dtype == dtype ? handle.array : cast(handle.array, dtype);
  }
  if (RB_TYPE_P(value, T_ARRAY)) return from_nested(value, dtype, survey(value).shape);
  if (number_kind(value) != NumberKind::None) return Operand(value, dtype).array();
  if (is_robject(value)) return from_robject(value, dtype);
  return to_array(enumerated(value, dtype), dtype);
}

Operand::Operand(VALUE value, DType dtype) {
  if (is_array(value)) {
    const Array& array = array_of(value);
    if (array.dtype == dtype) {
      borrowed_ = &array;
      return;
    }
  } else if (number_kind(value) != NumberKind::None) {
    if (has_data_type(value, kLazyScalarType)) {
      if (auto pending = pending_as(value, dtype)) {
        owned_ = std::move(*pending);
        return;
      }
    }
    owned_ = to_number(value, dtype);
    return;
  }
  owned_ = to_array(value, dtype);
}

Array Operand::array() const {
  const Input value = input();
  return value.array != nullptr ? *value.array : filled(*value.number, {});
}

}  // namespace fumo::ruby
