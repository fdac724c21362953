// Sorts order-preserving unsigned keys, for which every algorithm gives the same answer.
#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <type_traits>

#include "engine/memory.hpp"
#include "runtime/cpu/routines/routines.hpp"
#include "runtime/cpu/thread_pool.hpp"

namespace fumo::cpu {
namespace {

/// vqsort takes a third of a microsecond to start, which is longer than shorter rows need.
constexpr std::int64_t kLeastVectorSort = 32;

/// vqsort has no 8-bit keys.
template <class T>
using KeyOf =
    std::conditional_t<sizeof(T) == 8, std::uint64_t, std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint16_t>>;

template <class Key>
constexpr Key kTopBit = Key{1} << (8 * sizeof(Key) - 1);

template <class T>
KeyOf<T> to_key(T value) {
  using Key = KeyOf<T>;
  if constexpr (std::is_floating_point_v<T>) {
    const auto bits = std::bit_cast<Key>(value);
    const Key flip = (Key{0} - (bits >> (8 * sizeof(Key) - 1))) | kTopBit<Key>;
    return std::isnan(value) ? ~Key{0} : bits ^ flip;
  } else {
    return static_cast<Key>(static_cast<Key>(value) - static_cast<Key>(std::numeric_limits<T>::min()));
  }
}

template <class T>
T from_key(KeyOf<T> key) {
  using Key = KeyOf<T>;
  if constexpr (std::is_floating_point_v<T>) {
    return std::bit_cast<T>(key ^ (((key >> (8 * sizeof(Key) - 1)) - 1) | kTopBit<Key>));
  } else {
    return static_cast<T>(key + static_cast<Key>(std::numeric_limits<T>::min()));
  }
}

template <class Key>
void sort_keys(Key* keys, std::int64_t count) {
  if (count < kLeastVectorSort) return std::sort(keys, keys + count);
  thread_local const hwy::Sorter sorter;
  sorter(keys, static_cast<std::size_t>(count), hwy::SortAscending());
}

/// Gives each row's keys, `encode(position, place)`, in order to `decode(position, key)`.
template <class Key, class Encode, class Decode>
void sort_each_row(const Dims& shape, const Encode& encode, const Decode& decode) {
  const std::int64_t length = shape[1];
  const Buffer scratch(Place::Host, static_cast<std::size_t>(shape[0] * length) * sizeof(Key));
  parallel_for(shape[0], divide_up(kRoutineGrain / 8, length), [&](std::int64_t begin, std::int64_t end) {
    Key* const keys = reinterpret_cast<Key*>(scratch.data()) + begin * length;
    for (std::int64_t start = begin * length; start < end * length; start += length) {
      for (std::int64_t place = 0; place < length; ++place) keys[place] = encode(start + place, place);
      sort_keys(keys, length);
      for (std::int64_t place = 0; place < length; ++place) decode(start + place, keys[place]);
    }
  });
}

template <class T>
void sort_values(const T* input, const Tensor& output) {
  T* const values = static_cast<T*>(output.data);
  sort_each_row<KeyOf<T>>(
      output.shape, [=](std::int64_t position, std::int64_t) { return to_key(input[position]); },
      [=](std::int64_t position, KeyOf<T> key) { values[position] = from_key<T>(key); });
}

/// Sorting each key with its place in the low bits is a stable sort.
template <class T>
void sort_places(const T* input, const Tensor& output) {
  // Adding zero makes -0.0 tie with 0.0.
  const auto key_at = [=](std::int64_t position) -> std::uint64_t { return to_key<T>(input[position] + T{0}); };
  const auto store = [data = output.data, wide = output.dtype == DType::Int64](std::int64_t position,
                                                                               std::uint64_t place) {
    if (wide) {
      static_cast<std::uint64_t*>(data)[position] = place;
    } else {
      static_cast<std::uint32_t*>(data)[position] = static_cast<std::uint32_t>(place);
    }
  };
  if (sizeof(T) < 8 && output.dtype == DType::Int32) {
    return sort_each_row<std::uint64_t>(
        output.shape, [=](std::int64_t position, std::uint64_t place) { return key_at(position) << 32 | place; },
        store);
  }
  sort_each_row<hwy::uint128_t>(
      output.shape, [=](std::int64_t position, std::uint64_t place) { return hwy::uint128_t{place, key_at(position)}; },
      [=](std::int64_t position, const hwy::uint128_t& key) { store(position, key.lo); });
}

}  // namespace

void sort_rows(const Call& call) {
  with_real_type(call.inputs[0].dtype,
                 [&]<class T>(T) { sort_values(static_cast<const T*>(call.inputs[0].data), call.output); });
}

void argsort_rows(const Call& call) {
  with_real_type(call.inputs[0].dtype,
                 [&]<class T>(T) { sort_places(static_cast<const T*>(call.inputs[0].data), call.output); });
}

}  // namespace fumo::cpu
