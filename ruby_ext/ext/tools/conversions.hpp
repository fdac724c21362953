// Plain data between C++ and Ruby, for the tools' reports. Nothing here runs Ruby code.
#pragma once

#include <optional>
#include <string_view>
#include <type_traits>
#include <vector>

#include "ruby_ext/ext/boundary.hpp"

namespace fumo::ruby {

inline std::string text_of(VALUE string) {
  if (!RB_TYPE_P(string, T_STRING)) fail(ErrorKind::Type, "expected a String, not " + class_name(string));
  return {RSTRING_PTR(string), static_cast<std::size_t>(RSTRING_LEN(string))};
}

inline std::int64_t whole_number_of(VALUE integer) {
  if (!FIXNUM_P(integer)) fail(ErrorKind::Type, "expected a small Integer, not " + class_name(integer));
  return FIX2LONG(integer);
}

/// An Array of `convert(item)`.
template <class Items, class Convert>
VALUE list_value(const Items& items, const Convert& convert) {
  const VALUE list = rb_ary_new();
  for (const auto& item : items) rb_ary_push(list, convert(item));
  return list;
}

/// Empty text becomes nil.
template <class T>
VALUE plain_value(const T& value) {
  if constexpr (std::is_same_v<T, bool>) {
    return value ? Qtrue : Qfalse;
  } else if constexpr (std::is_integral_v<T>) {
    return LL2NUM(static_cast<long long>(value));
  } else if constexpr (std::is_floating_point_v<T>) {
    return rb_float_new(value);
  } else if constexpr (std::is_same_v<T, const char*>) {
    return value == nullptr ? Qnil : rb_utf8_str_new_cstr(value);
  } else if constexpr (std::is_convertible_v<T, std::string_view>) {
    return value.empty() ? Qnil : rb_utf8_str_new(value.data(), static_cast<long>(value.size()));
  } else {
    return list_value(value, [](const auto& item) { return plain_value(item); });
  }
}

/// A Hash with Symbols as keys.
class Record {
 public:
  template <class T>
  Record& with(const char* key, const T& value) {
    return with_object(key, plain_value(value));
  }
  Record& with_object(const char* key, VALUE object) {
    rb_hash_aset(hash_, symbol(key), object);
    return *this;
  }
  operator VALUE() const { return hash_; }  // NOLINT(google-explicit-constructor)

 private:
  VALUE hash_ = rb_hash_new();
};

}  // namespace fumo::ruby
