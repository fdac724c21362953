// Adding recipes to the graph. Hold the lock.
#pragma once

#include "engine/graph/storage.hpp"

namespace fumo {

/// Elements of a version, as an edge will read them.
struct Source {
  NodeRef node;
  Layout layout;
};

/// The input's elements in `shape`. An indexed array is gathered, and an exposed one copied, first.
Source source_of(Input input, const Dims& shape);

/// A recipe with these sources, to which the caller adds its options before it calls `finish_recipe`.
NodeRef start_recipe(NodeKind kind, DType dtype, const Dims& shape, std::span<const Source> sources);
/// Computes the recipe if it has grown too deep.
NodeRef finish_recipe(NodeRef node);

NodeRef record_map(Op op, DType dtype, const Dims& shape, std::span<const Source> sources);
/// The inputs must broadcast to `shape`.
NodeRef record_map(Op op, DType dtype, const Dims& shape, std::span<const Input> inputs);
NodeRef record_iota(const Layout& layout);

/// The positions in its storage of the array's elements.
Source positions_in_storage(const Array& array);

}  // namespace fumo
