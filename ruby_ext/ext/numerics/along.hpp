// From a Ruby call's `*axes, axis:, keepdims:, nan:` to the engine's methods.
#pragma once

#include "engine/methods/axes.hpp"
#include "ruby_ext/ext/axes.hpp"
#include "ruby_ext/ext/handle.hpp"

namespace fumo::ruby {

inline Along to_along(const Reduction& reduction) { return {reduction.axes, reduction.keep_dims, reduction.nan}; }
inline Along parse_along(VALUE self, Args args) { return to_along(parse_reduction(self, args)); }

/// The one axis that is given as `keyword`, or after `fixed` other arguments, or else `usual`.
std::int64_t given_axis(Args args, std::size_t fixed, VALUE keyword, std::int64_t usual);
/// The same where `axis:` is the only keyword.
std::int64_t take_axis(Args args, std::size_t fixed, std::int64_t usual);

inline Namespace& space_of(VALUE self) { return *handle_of(self).space; }

/// A method takes several steps, between which another thread may reshape `self`.
inline Array snapshot(VALUE self) { return array_of(self); }

/// The Ruby method for a reduction that takes these arguments and no others.
template <Array (*Reduce)(const Array&, const Along&)>
VALUE reduction(VALUE self, Args args) {
  const Along along = parse_along(self, args);
  return wrap_result(space_of(self), Reduce(snapshot(self), along));
}

}  // namespace fumo::ruby
