// Checks on integer arrays that must raise at the call, made with as little waiting as can be.
#include <algorithm>

#include "engine/collection.hpp"
#include "engine/graph/bounds.hpp"
#include "engine/immediate.hpp"

namespace fumo {
namespace {

std::int64_t saturated(const Number& number) {
  const std::int64_t value = number.to_int();
  return number.dtype == DType::UInt64 && value < 0 ? kUnbounded.high : value;
}

/// Foreign code may change an exposed storage, and a part says nothing about the rest.
bool can_remember(const Array& array) { return is_whole(array) && !storage_of(array.storage).exposed; }

/// On a GPU, data that is on the host is checked there whatever its size.
bool checks_on_host(const Array& array) {
  return is_at_hand(array) && (array.size() <= immediate_limit() || kernel_place() == Place::Device);
}

template <class Body>
auto with_host_elements(const Array& array, const Body& body) {
  const HostElements elements(array, array.shape);
  return with_real_type(array.dtype, [&]<class T>(T) {
    return body(std::span(reinterpret_cast<const T*>(elements.data()), static_cast<std::size_t>(array.size())));
  });
}

Bounds measure(const Array& array) {
  if (can_remember(array) && version_of(array.storage).measured) return known_bounds(array);
  Bounds bounds{};
  if (checks_on_host(array)) {
    bounds = with_host_elements(array, [&](auto elements) {
      const auto [low, high] = std::ranges::minmax(elements);
      return Bounds{saturated(Number::from_bytes(array.dtype, &low)),
                    saturated(Number::from_bytes(array.dtype, &high))};
    });
  } else {
    const AxisSet axes = all_axes(array.rank());
    // As one array they take one trip from a device.
    const Array ends =
        map(Op::Select, cast(iota({2}, {1}), DType::Bit), reduce(Op::Max, array, axes), reduce(Op::Min, array, axes));
    std::array<std::byte, 2 * sizeof(std::int64_t)> bytes{};
    read_all(ends, bytes.data());
    bounds = {saturated(Number::from_bytes(array.dtype, bytes.data())),
              saturated(Number::from_bytes(array.dtype, bytes.data() + size_of(array.dtype)))};
  }
  if (can_remember(array)) {
    version_of(array.storage).bounds = bounds;
    version_of(array.storage).measured = true;
  }
  return bounds;
}

bool includes(Bounds outer, Bounds inner) { return outer.low <= inner.low && inner.high <= outer.high; }

bool search(const Array& array, const Number& number) {
  if (!checks_on_host(array)) {
    return read_element(reduce(Op::Max, map(Op::Eq, array, number), all_axes(array.rank()))).to_int() != 0;
  }
  return with_host_elements(array, [&]<class T>(std::span<const T> elements) {
    return std::ranges::find(elements, number.as<T>()) != elements.end();
  });
}

}  // namespace

Bounds known_bounds(const Array& array) {
  const Lock lock;
  return bounds_of(version_of(array.storage));
}

void assume_bounds(const Array& array, Bounds bounds) {
  const Lock lock;
  if (can_remember(array)) version_of(array.storage).bounds = bounds;
}

bool all_within(const Array& array, Bounds bounds) {
  const Operation operation;
  return array.size() == 0 || includes(bounds, known_bounds(array)) || includes(bounds, measure(array));
}

bool contains(const Array& array, std::int64_t value) {
  const Operation operation;
  if (array.size() == 0 || !includes(known_bounds(array), {value, value})) return false;
  const NodeRef node(&version_of(array.storage));
  if (node->has_absent && node->absent == value) return false;
  if (search(array, Number::from_int(array.dtype, value))) return true;
  if (can_remember(array)) {
    node->absent = value;
    node->has_absent = true;
  }
  return false;
}

}  // namespace fumo
