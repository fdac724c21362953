// The groups of methods, one to a file.
#pragma once

#include "ruby_ext/ext/namespace.hpp"

namespace fumo::ruby {

// For each namespace.
void define_creation(Namespace& space);
void define_sequences(Namespace& space);
void define_facts(Namespace& space);
void define_indexing(Namespace& space);
void define_views(Namespace& space);
void define_operators(Namespace& space);
void define_elementwise(Namespace& space);
void define_math(Namespace& space);
void define_iteration(Namespace& space);
void define_bytes(Namespace& space);
void define_c_api(Namespace& space);

/// Defines the module, its classes and all their methods, unless that is done.
void define_namespace(Namespace& space);

// Once, under the module Fumo.
void define_scalar(VALUE fumo);
void define_control(VALUE fumo);
void define_native(VALUE fumo);
/// Under Fumo::Native.
void define_object_loops(VALUE native);

}  // namespace fumo::ruby
