// Cumo's rules for these methods' arguments: nothing is cast, and nothing is broadcast.
#pragma once

#include <array>

#include "engine/operations.hpp"
#include "ruby_ext/ext/handle.hpp"

namespace fumo::ruby {

/// Checks that `count` arguments come first, and gives the keywords' values, with nil for those not given.
template <std::size_t N>
std::array<VALUE, N> keywords_after(Args& args, std::size_t count, const std::array<VALUE, N>& names) {
  std::array<VALUE, N> values{};
  take_keywords(args, names, values);
  check_arity(args, count, count);
  return values;
}

template <class... Names>
std::array<VALUE, sizeof...(Names)> symbols(Names... names) {
  return {symbol(names)...};
}

/// A type error unless `value` is an array of `dtype`. `self` tells how to name its class.
Array array_argument(VALUE self, const char* name, VALUE value, DType dtype);
void require_shape(const char* name, const Array& array, const Dims& shape);
void require_size(const char* name, const Array& array, std::int64_t size);

/// An Array of `rank` Integers.
Dims integer_list(const char* name, VALUE list, int rank);
/// The same, or one Integer for every axis, or nil for `usual`.
Dims per_axis(const char* name, VALUE value, const Dims& usual);

/// A result on its way to a new array, or to one that the caller gave. Making it checks the latter, so that a method
/// can check all of its outputs before it writes any.
class Output {
 public:
  Output(VALUE self, const char* name, VALUE given, Array result);
  VALUE deliver();

 private:
  Namespace& space_;
  VALUE given_;
  Array result_, target_;
};

}  // namespace fumo::ruby
