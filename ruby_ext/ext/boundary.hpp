// Where Ruby and C++ meet. Ruby raises with `longjmp`, which must not cross a frame that owns something, so:
// a method is defined with `define`, fails with `fumo::fail`, and calls Ruby code only through `protect`.
// Plain allocation (`rb_ary_new`, `rb_float_new`) is exempt: it runs no Ruby code.
#pragma once

// Ruby's replacements for the C library would leak into C++ headers.
#define RUBY_DONT_SUBST 1
#include <ruby.h>
#undef memcpy

#include <concepts>
#include <cstddef>
#include <initializer_list>
#include <span>
#include <string>

#include "engine/error.hpp"

namespace fumo::ruby {

using Args = std::span<const VALUE>;

/// A Ruby exception, `throw` or `break` on its way through C++ frames.
struct Jump {
  int state;
};

/// Runs `body`, which returns a VALUE, may raise, owns nothing and throws nothing.
template <class Body>
VALUE protect(const Body& body) {
  int state = 0;
  const auto run = [](VALUE context) -> VALUE { return (*reinterpret_cast<const Body*>(context))(); };
  const VALUE result = rb_protect(run, reinterpret_cast<VALUE>(&body), &state);
  if (state != 0) [[unlikely]]
    throw Jump{state};
  return result;
}

/// Calls a Ruby method.
VALUE send(VALUE receiver, ID name, Args args);
VALUE send(VALUE receiver, const char* name, std::initializer_list<VALUE> args = {});
/// Calls the running method, with these arguments and its keywords, on another receiver.
VALUE forward_to(VALUE receiver, Args args);
/// For the few errors whose class no `ErrorKind` names.
[[noreturn]] void fail_with(VALUE error_class, const std::string& message);

[[noreturn]] void fail_arity(std::size_t given, std::size_t least, std::size_t most);
inline void check_arity(Args args, std::size_t least, std::size_t most) {
  if (args.size() < least || args.size() > most) [[unlikely]]
    fail_arity(args.size(), least, most);
}
/// The argument, or nil where there are too few.
inline VALUE optional_argument(Args args, std::size_t position) {
  return position < args.size() ? args[position] : Qnil;
}
/// Takes the call's keywords off `args`. `values[i]` becomes that of the Symbol `names[i]`, or nil. Any other
/// keyword is an argument error.
void take_keywords(Args& args, std::span<const VALUE> names, std::span<VALUE> values);
/// A Symbol that is never collected.
inline VALUE symbol(const char* name) { return ID2SYM(rb_intern(name)); }
std::string class_name(VALUE object);

namespace detail {

/// Notes the exception being handled, so that `raise_failure` can run after its handler has ended.
void note_failure() noexcept;
/// `self` tells whose error classes to use.
[[noreturn]] void raise_failure(VALUE self);

template <auto Function>
struct Entry;

template <std::same_as<VALUE>... Values, VALUE (*Function)(VALUE, Values...)>
struct Entry<Function> {
  static constexpr int kArity = sizeof...(Values);
  static VALUE run(VALUE self, Values... values) {
    try {
      return Function(self, values...);
    } catch (...) {
      note_failure();
    }
    raise_failure(self);
  }
};

template <VALUE (*Function)(VALUE, Args)>
struct Entry<Function> {
  static constexpr int kArity = -1;
  static VALUE run(int count, const VALUE* values, VALUE self) {
    try {
      return Function(self, Args(values, static_cast<std::size_t>(count)));
    } catch (...) {
      note_failure();
    }
    raise_failure(self);
  }
};

}  // namespace detail

/// A C++ function as Ruby calls it, fit for a table.
struct Method {
  void (*entry)();
  int arity;
};

/// `Function` is `VALUE(VALUE self, VALUE...)` or `VALUE(VALUE self, Args)`.
template <auto Function>
Method method() {
  using Entry = detail::Entry<Function>;
  return {reinterpret_cast<void (*)()>(&Entry::run), Entry::kArity};
}

/// `names` holds a name and its aliases, with spaces between.
void define(VALUE owner, const char* names, Method body);
inline void define_singleton(VALUE owner, const char* names, Method body) {
  define(rb_singleton_class(owner), names, body);
}

}  // namespace fumo::ruby
