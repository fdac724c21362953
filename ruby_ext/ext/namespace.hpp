// The three namespaces: their classes, and the points on which they differ.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <span>

#include "engine/dtype.hpp"
#include "ruby_ext/ext/boundary.hpp"

namespace fumo::ruby {

/// What `a[0]` and `a.sum` give.
enum class ZeroDim : std::uint8_t { Number, Array, Scalar };

struct Namespace {
  const char* name;
  ZeroDim usual_zero_dim;
  /// Cumo's answer wherever Numo has another: floored `%`, Int8 with UInt8, NaN in `median` and so on.
  bool follows_cumo;
  std::atomic<bool> compatible_mode{false};

  VALUE module = Qnil;  ///< Nil until the namespace is defined.
  VALUE narray = Qnil;
  VALUE robject = Qnil;
  VALUE nmath = Qnil;
  std::array<VALUE, kDTypes.size()> classes{};
  std::array<VALUE, kDTypes.size()> math_modules{};  ///< False for a dtype that has none.

  [[nodiscard]] VALUE class_of(DType dtype) const { return classes[static_cast<std::size_t>(dtype)]; }
  [[nodiscard]] ZeroDim zero_dim() const {
    return compatible_mode.load(std::memory_order_relaxed) ? ZeroDim::Number : usual_zero_dim;
  }
};

/// Numo, Cumo and Fumo, defined or not.
std::span<Namespace> namespaces();
Namespace& fumo_namespace();
/// The namespace of an array, or of one of its classes or modules. Fumo for anything else.
Namespace& namespace_of(VALUE object);

/// What a class stands for. `space` is null unless it is a dtype's class or a subclass of one.
struct ArrayClass {
  Namespace* space = nullptr;
  DType dtype = DType::Bit;
};
ArrayClass find_array_class(VALUE klass);
/// Throws a type error for any other class.
ArrayClass array_class(VALUE klass);

/// RObject is written in Ruby, and its instances have no handle.
bool is_robject(VALUE object);

/// Sets of dtypes, by kind.
using Kinds = unsigned;
constexpr Kinds kind_bit(Kind kind) { return 1U << static_cast<unsigned>(kind); }
inline constexpr Kinds kBit = kind_bit(Kind::Bit);
inline constexpr Kinds kIntegers = kind_bit(Kind::Signed) | kind_bit(Kind::Unsigned);
inline constexpr Kinds kFloats = kind_bit(Kind::Float);
inline constexpr Kinds kComplexes = kind_bit(Kind::Complex);
inline constexpr Kinds kReals = kIntegers | kFloats;
inline constexpr Kinds kInexact = kFloats | kComplexes;
inline constexpr Kinds kNumeric = kReals | kComplexes;
inline constexpr Kinds kEveryKind = kNumeric | kBit;
constexpr bool among(Kinds kinds, DType dtype) { return (kinds & kind_bit(info(dtype).kind)) != 0; }

/// One row of a method table: the dtypes that have it, its name and aliases, and its body.
struct MethodRow {
  Kinds kinds;
  const char* names;
  Method body;
};
void define_methods(const Namespace& space, std::initializer_list<MethodRow> rows);
void define_class_methods(const Namespace& space, std::initializer_list<MethodRow> rows);

}  // namespace fumo::ruby
