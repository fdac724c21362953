// What the files of the C API share.
#pragma once

#include "ruby_ext/ext/handle.hpp"
// After Ruby's header, which boundary.hpp configures.
#include "ruby_ext/include/numo/numo/fumo_abi.h"

namespace fumo::ruby {

/// Runs `body` for a caller in C, to which a failure is a Ruby exception.
template <class Body>
auto called_from_c(const Body& body) {
  try {
    return body();
  } catch (...) {
    detail::note_failure();
  }
  detail::raise_failure(fumo_cNArray);
}

/// The array of `object`, unless its elements are not laid out as C code written for Numo expects.
const Array& array_for_c(VALUE object);
/// Raises if C code may not do that to an array's elements.
void check_access(VALUE object, bool reads, bool writes);
/// For an RObject, which has no handle, that of the positions that give it its shape.
Handle& shape_holder(VALUE object);
Dims shape_from_c(int rank, const std::size_t* extents);
/// An unallocated instance.
VALUE new_array(VALUE klass, const Dims& shape);

}  // namespace fumo::ruby
