#include "engine/kernel.hpp"

#include <algorithm>

namespace fumo {

std::int64_t Kernel::outer_points(Arguments arguments) const {
  std::int64_t points = 1;
  for (int axis = 0; axis < outer_rank; ++axis) points *= extents[axis].get(arguments);
  return points;
}

std::int64_t Kernel::reduced_points(Arguments arguments) const {
  std::int64_t points = 1;
  for (int axis = outer_rank; axis < rank(); ++axis) points *= extents[axis].get(arguments);
  return points;
}

double Kernel::work(Arguments arguments) const {
  std::int64_t cost = 0;
  for (const Instr& instr : code) cost += static_cast<int>(info(instr.op).cost);
  const std::int64_t per_output = chunked() ? order.chunk.get(arguments) : reduced_points(arguments);
  return static_cast<double>(cost) * static_cast<double>(outer_points(arguments)) * static_cast<double>(per_output);
}

std::string_view Kernel::shape_name() const {
  const auto any_store = [&](const auto& test) {
    return std::ranges::any_of(code, [&](const Instr& instr) { return instr.op == Op::Store && test(instr); });
  };
  if (any_store([](const Instr& store) { return store.in[1] != kNoValue; })) return "scatter";
  if (!reduces()) return tiled() ? "stencil" : "map";
  const bool stores_rows = any_store([&](const Instr& store) { return !accesses[store.access].strides.back().is(0); });
  return stores_rows && !chunked() ? "row" : "reduce";
}

std::string Kernel::key() const {
  std::vector<std::int64_t> words{rank(), outer_rank, order.run, order.across, argument_count,      width,
                                  held,   threads,    even,      narrow,       std::ssize(accesses)};
  words.insert(words.end(), {std::ssize(code), spread, flat, band_axis, relay, tile.threads[0], tile.threads[1],
                             tile.rows, tile.margin[0], tile.margin[1]});
  const auto add = [&](const Arg& arg) { words.insert(words.end(), {arg.value, arg.fixed}); };
  add(order.lanes);
  add(order.chunk);
  std::ranges::for_each(extents, add);
  for (const Access& access : accesses) {
    add(access.offset);
    std::ranges::for_each(access.strides, add);
    words.push_back(access.aligned);
  }
  for (const Instr& instr : code) {
    words.insert(words.end(), {static_cast<int>(instr.op), static_cast<int>(instr.type), instr.in[0], instr.in[1],
                               instr.in[2], instr.access, instr.data, instr.displacement});
  }
  std::string bytes(reinterpret_cast<const char*>(words.data()), words.size() * sizeof(std::int64_t));
  for (const Kernel& tail : tails) bytes += tail.key();
  return bytes;
}

}  // namespace fumo
