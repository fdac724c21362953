#include "engine/record.hpp"

#include "engine/flush.hpp"
#include "engine/graph/bounds.hpp"
#include "engine/graph/depth.hpp"
#include "engine/graph/residency.hpp"
#include "engine/immediate.hpp"
#include "engine/in_place.hpp"
#include "engine/observer.hpp"

namespace fumo {
namespace {

/// Foreign code may write to an exposed storage at any time, so a recipe reads a copy.
Source stable_source(const StorageRef& storage, const Layout& layout) {
  Node& version = version_of(storage);
  if (storage_of(storage).exposed) return saved_copy(version, layout);
  return {NodeRef(&version), layout};
}

bool is_on_another_device(const Node& node) {
  if (node.stored()) return node.device() && node.device().device() != current_device;
  return node.home != current_device && node.arity > 0;
}

/// Computes the source on its own device, from which fusing would take the work away. A read of under half of it
/// gets a copy, so that the rest need not move.
Source part_to_fetch(Source source) {
  flush(*source.node);
  const Span span = source.layout.span();
  if (2 * span.size() >= source.node->size) return source;
  source.layout.offset -= span.begin;
  return {clone(*source.node, span), source.layout};
}

void add_source(Node& node, const Source& source) {
  if (source.node && is_on_another_device(*source.node)) [[unlikely]] {
    const Source part = part_to_fetch(source);
    return add_edge(node, part.node.get(), part.layout);
  }
  add_edge(node, source.node.get(), source.layout);
}

[[gnu::noinline]] void add_copied_input(Node& node, Input input) { add_source(node, source_of(input, node.shape)); }

/// A number or a plain array is read with no copies of its layout on the way.
void add_input(Node& node, const Input& input) {
  if (input.array == nullptr) return add_number_edge(node, *input.number);
  const Array& array = *input.array;
  Node& version = version_of(array.storage);
  if (array.indexed() || storage_of(array.storage).exposed || is_on_another_device(version)) [[unlikely]]
    return add_copied_input(node, input);
  add_view_edge(node, version, array);
}

inline void announce(Node& node) {
  for (Observer* observer : observers) observer->recorded(node);
}

NodeRef record_take(const Array& array) {
  Source positions = positions_in_storage(array);
  Node& version = version_of(array.storage);
  if (version.kind == NodeKind::Constant) return make_constant(version.constant, array.shape);
  const bool exposed = storage_of(array.storage).exposed;
  // Gathering at once spares a copy of the whole storage, which a GPU needs of host memory in any case.
  const bool at_once = exposed && (version.device_only || kernel_place() == Place::Host);
  const Layout all = Layout::dense({version.size});
  const std::array sources{std::move(positions),
                           at_once ? Source{NodeRef(&version), all} : stable_source(array.storage, all)};
  NodeRef take = finish_recipe(start_recipe(NodeKind::Take, array.dtype, array.shape, sources));
  if (at_once) flush(*take);
  return take;
}

}  // namespace

Source source_of(Input input, const Dims& shape) {
  if (input.array == nullptr) return {make_constant(*input.number, {}), {shape, Dims(shape.size()), 0}};
  const Array& array = *input.array;
  if (!array.indexed()) return stable_source(array.storage, {shape, broadcast_strides(array, shape), array.offset});
  NodeRef gathered = try_map(Op::Copy, array.dtype, array.shape, {&input, 1});
  return source_of(make_array(gathered ? gathered : record_take(array)), shape);
}

NodeRef start_recipe(NodeKind kind, DType dtype, const Dims& shape, std::span<const Source> sources) {
  NodeRef node = make_node(kind, dtype, shape);
  for (const Source& source : sources) add_source(*node, source);
  announce(*node);
  return node;
}

[[gnu::always_inline]] inline void finish(Node& node) {
  ++counters.operations;
  if (is_integer(node.dtype)) infer_bounds(node);
  if (is_too_deep(node)) flush(node);
}

NodeRef finish_recipe(NodeRef node) {
  finish(*node);
  return node;
}

NodeRef record_map(Op op, DType dtype, const Dims& shape, std::span<const Source> sources) {
  NodeRef node = start_recipe(NodeKind::Map, dtype, shape, sources);
  node->op = op;
  return finish_recipe(std::move(node));
}

NodeRef record_map(Op op, DType dtype, const Dims& shape, std::span<const Input> inputs) {
  NodeRef node = make_node(NodeKind::Map, dtype, shape);
  node->op = op;
  for (const Input& input : inputs) add_input(*node, input);
  announce(*node);
  finish(*node);
  return node;
}

NodeRef record_iota(const Layout& layout) {
  return finish_recipe(start_recipe(NodeKind::Iota, DType::Int64, layout.shape, std::array{Source{{}, layout}}));
}

Source positions_in_storage(const Array& array) {
  if (array.indexed()) return {NodeRef(&version_of(array.index)), layout_of(array)};
  return {record_iota(layout_of(array)), Layout::dense(array.shape)};
}

}  // namespace fumo
