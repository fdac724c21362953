// Fills a `LoopTable` for the instruction set being compiled. See elementwise.hpp for the rules of this folder.
#pragma once

#include "runtime/cpu/loops/elementwise.hpp"
#include "runtime/cpu/loops/folds.hpp"
#include "runtime/cpu/loops/math.hpp"
#include "runtime/cpu/loops/moves.hpp"
#include "runtime/cpu/loops/products.hpp"

namespace fumo::cpu {
namespace {  // NOLINT(google-build-namespaces,cert-dcl59-cpp,misc-anonymous-namespace-in-header)

/// A real dtype and the C++ type that stores it.
template <DType kType, class T>
struct Stored {
  using Type = T;
  static constexpr int kIndex = static_cast<int>(kType);
};

template <class Body>
constexpr void for_each_type(const Body& body) {
  body(Stored<DType::Bit, std::uint8_t>{});
  body(Stored<DType::Int8, std::int8_t>{});
  body(Stored<DType::Int16, std::int16_t>{});
  body(Stored<DType::Int32, std::int32_t>{});
  body(Stored<DType::Int64, std::int64_t>{});
  body(Stored<DType::UInt8, std::uint8_t>{});
  body(Stored<DType::UInt16, std::uint16_t>{});
  body(Stored<DType::UInt32, std::uint32_t>{});
  body(Stored<DType::UInt64, std::uint64_t>{});
  body(Stored<DType::SFloat, float>{});
  body(Stored<DType::DFloat, double>{});
}

// Loops that ignore the sign, or all but the size, are shared between types.
template <class T>
using Bits = std::conditional_t<sizeof(T) <= 2, std::conditional_t<sizeof(T) == 1, std::uint8_t, std::uint16_t>,
                                std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>>;
template <class T>
using Signless = std::conditional_t<std::is_integral_v<T>, Bits<T>, T>;

template <class T, Op... kEach>
constexpr void add_unary(LoopTable& table, int type) {
  ((table.primitives[static_cast<int>(kEach)][type] = {{unary_loop<kEach, T>}}), ...);
}

template <class T, Op... kEach>
constexpr void add_binary(LoopTable& table, int type) {
  ((table.primitives[static_cast<int>(kEach)][type] = binary_variants<kEach, T>()), ...);
}

template <class T, Op... kEach>
constexpr void add_folds(LoopTable& table, int type) {
  ((table.folds[static_cast<int>(kEach)][type] = {take<kEach, T>, finish<kEach, T>, fold_row<kEach, T>}), ...);
}

template <class T, Op kOp>
constexpr void add_math(LoopTable& table, int type) {
  table.math[static_cast<int>(kOp)][type] = host_math<kOp, T>;
  Variants& variants = table.primitives[static_cast<int>(kOp)][type];
  if constexpr (info(kOp).arity == 1) {
    variants = {{math_loop<kOp, T, 0>}};
  } else {
    variants = {{math_loop<kOp, T, 0>, math_loop<kOp, T, 1>, math_loop<kOp, T, 2>}};
  }
}

template <class T>
constexpr void add_float_primitives(LoopTable& table, int type) {
  add_unary<T, Op::Neg, Op::Abs, Op::Sqrt, Op::Floor, Op::Ceil, Op::Trunc, Op::Rint>(table, type);
  table.primitives[static_cast<int>(Op::Fma)][type] = ternary_variants<Op::Fma, T>();
  table.products[type] = kProductLoop<T>;
#define FUMO_ADD_MATH(op, ...) add_math<T, Op::op>(table, type);
  FUMO_UNARY_MATH(FUMO_ADD_MATH)
  FUMO_BINARY_MATH(FUMO_ADD_MATH)
#undef FUMO_ADD_MATH
}

template <class T>
constexpr void add_type(LoopTable& table, int type) {
  table.moves[type] = {fill<Bits<T>>, split<Bits<T>>, join<Bits<T>>, gather<Bits<T>>, scatter<Bits<T>>};
  table.primitives[static_cast<int>(Op::BitCast)][type] = {{unary_loop<Op::Copy, Bits<T>>}};
  table.primitives[static_cast<int>(Op::Select)][type] = ternary_variants<Op::Select, Bits<T>>();
  add_binary<Signless<T>, Op::Add, Op::Sub, Op::Mul, Op::Eq, Op::Ne>(table, type);
  add_binary<T, Op::Div, Op::Min, Op::Max, Op::Lt, Op::Le>(table, type);
  add_folds<Signless<T>, Op::Add, Op::Mul>(table, type);
  add_folds<T, Op::Min, Op::Max>(table, type);
  if constexpr (std::is_integral_v<T>) {
    add_binary<Signless<T>, Op::And, Op::Or, Op::Xor, Op::Shl>(table, type);
    add_binary<T, Op::Rem, Op::Shr>(table, type);
  } else {
    add_float_primitives<T>(table, type);
  }
}

template <class From, class To>
constexpr Loop cast_loop() {
  if constexpr (std::is_floating_point_v<From> || std::is_floating_point_v<To>) {
    return unary_loop<Op::Copy, From, To>;
  } else {
    return unary_loop<Op::Copy, std::conditional_t<(sizeof(To) > sizeof(From)), From, Bits<From>>, Bits<To>>;
  }
}

constexpr void add_half_conversions(LoopTable& table) {
  const auto add = [&](Op op, DType from, Loop loop) {
    table.primitives[static_cast<int>(op)][static_cast<int>(from)] = {{loop}};
  };
  add(Op::WidenHFloat, DType::UInt16, conversion_loop<std::uint16_t, float, widen_hfloat>);
  add(Op::NarrowHFloat, DType::SFloat, conversion_loop<float, std::uint16_t, narrow_to_hfloat>);
  add(Op::NarrowBFloat, DType::SFloat, conversion_loop<float, std::uint16_t, narrow_to_bfloat>);
}

constexpr LoopTable make_table() {
  LoopTable table{};
  add_half_conversions(table);
  for_each_type([&]<class From>(From) {
    add_type<typename From::Type>(table, From::kIndex);
    for_each_type([&]<class To>(To) {
      table.casts[From::kIndex][To::kIndex] = {{cast_loop<typename From::Type, typename To::Type>()}};
    });
  });
  return table;
}

}  // namespace
}  // namespace fumo::cpu
