// Element types, and single values of them.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <type_traits>

#include "engine/error.hpp"

namespace fumo {

enum class DType : std::uint8_t {
  Bit,
  Int8,
  Int16,
  Int32,
  Int64,
  UInt8,
  UInt16,
  UInt32,
  UInt64,
  SFloat,
  DFloat,
  SComplex,
  DComplex,
  HFloat,
  BFloat
};

enum class Kind : std::uint8_t { Bit, Signed, Unsigned, Float, Complex };

struct DTypeInfo {
  std::string_view name;
  int bytes;  ///< A Bit takes a byte that holds 0 or 1, so that threads never share a store.
  Kind kind;
  DType real;  ///< The type of a complex number's parts; otherwise the type itself.
};

inline constexpr std::array<DTypeInfo, 15> kDTypes{{
    {"Bit", 1, Kind::Bit, DType::Bit},
    {"Int8", 1, Kind::Signed, DType::Int8},
    {"Int16", 2, Kind::Signed, DType::Int16},
    {"Int32", 4, Kind::Signed, DType::Int32},
    {"Int64", 8, Kind::Signed, DType::Int64},
    {"UInt8", 1, Kind::Unsigned, DType::UInt8},
    {"UInt16", 2, Kind::Unsigned, DType::UInt16},
    {"UInt32", 4, Kind::Unsigned, DType::UInt32},
    {"UInt64", 8, Kind::Unsigned, DType::UInt64},
    {"SFloat", 4, Kind::Float, DType::SFloat},
    {"DFloat", 8, Kind::Float, DType::DFloat},
    {"SComplex", 8, Kind::Complex, DType::SFloat},
    {"DComplex", 16, Kind::Complex, DType::DFloat},
    {"HFloat", 2, Kind::Float, DType::HFloat},
    {"BFloat", 2, Kind::Float, DType::BFloat},
}};

constexpr const DTypeInfo& info(DType type) { return kDTypes[static_cast<std::size_t>(type)]; }
constexpr std::int64_t size_of(DType type) { return info(type).bytes; }
constexpr bool is_signed(DType type) { return info(type).kind == Kind::Signed; }
constexpr bool is_unsigned(DType type) { return info(type).kind == Kind::Unsigned; }
constexpr bool is_integer(DType type) { return is_signed(type) || is_unsigned(type); }
constexpr bool is_float(DType type) { return info(type).kind == Kind::Float; }
constexpr bool is_complex(DType type) { return info(type).kind == Kind::Complex; }
/// The 16-bit floats (half.hpp). An operation on them is done in single precision, and rounded.
constexpr bool is_half(DType type) { return type == DType::HFloat || type == DType::BFloat; }
/// The dtype in which sums of `type` are kept until the end.
constexpr DType accumulator_of(DType type) { return is_half(type) ? DType::SFloat : type; }

/// One element, laid out as in an array. Bytes past the type's size are zero.
struct Number {
  alignas(8) std::array<unsigned char, 16> bytes{};
  DType dtype = DType::Bit;

  /// These convert as `Op::Cast` does.
  static Number from_int(DType type, std::int64_t value);
  static Number from_uint(DType type, std::uint64_t value);
  static Number from_double(DType type, double real, double imaginary = 0);
  static Number from_bytes(DType type, const void* element);

  [[nodiscard]] Number to(DType type) const;
  [[nodiscard]] std::int64_t to_int() const;  ///< A UInt64 keeps its bits.
  [[nodiscard]] double real() const;
  [[nodiscard]] double imaginary() const;

  template <class T>
  [[nodiscard]] T as() const {
    T value;
    std::memcpy(&value, bytes.data(), sizeof value);
    return value;
  }
};

/// Calls `body` with a zero of the C++ type that stores `type`, or each part of it if it is complex. Halves have none.
template <class Body>
decltype(auto) with_real_type(DType type, const Body& body) {
  switch (info(type).real) {
    case DType::Int8: return body(std::int8_t{});
    case DType::Int16: return body(std::int16_t{});
    case DType::Int32: return body(std::int32_t{});
    case DType::Int64: return body(std::int64_t{});
    case DType::UInt16: return body(std::uint16_t{});
    case DType::UInt32: return body(std::uint32_t{});
    case DType::UInt64: return body(std::uint64_t{});
    case DType::SFloat: return body(float{});
    case DType::DFloat: return body(double{});
    case DType::HFloat:
    case DType::BFloat: fail_internally("a half is widened before C++ computes with it");
    default: return body(std::uint8_t{});
  }
}

/// Calls `body` with the size of `type` as a compile-time constant, so that a copy of one element is one move.
template <class Body>
void with_element_size(DType type, const Body& body) {
  switch (size_of(type)) {
    case 1: return body(std::integral_constant<std::size_t, 1>{});
    case 2: return body(std::integral_constant<std::size_t, 2>{});
    case 4: return body(std::integral_constant<std::size_t, 4>{});
    case 8: return body(std::integral_constant<std::size_t, 8>{});
    default: return body(std::integral_constant<std::size_t, 16>{});
  }
}

}  // namespace fumo
