// Fumo::Native::Tools: the engine's side of Fumo.explain, Fumo.profile and the fumo command.
#pragma once

#include <vector>

#include "engine/array.hpp"
#include "engine/backend.hpp"
#include "ruby_ext/ext/boundary.hpp"

namespace fumo::ruby {

void define_upkeep(VALUE tools);
void define_watching(VALUE tools);

/// From :cpu or :cuda.
Target target_named(VALUE name);
/// The arrays and pending Scalars among `values`. An error for anything but those and numbers names `method`.
std::vector<Array> arrays_among(Args values, const char* method);

}  // namespace fumo::ruby
