// Sorts order-preserving unsigned keys, for which every algorithm gives the same answer.
#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <bit>
#include <limits>
#include <type_traits>

#include "engine/memory.hpp"
#include "runtime/cpu/routines/routines.hpp"
#include "runtime/cpu/thread_pool.hpp"

namespace fumo::cpu {
namespace {

/// vqsort takes a third of a microsecond to start, which is longer than shorter rows need.
constexpr std::int64_t kLeastVectorSort = 32;

template <class T>
using KeyOf =
    std::conditional_t<sizeof(T) == 8, std::uint64_t, std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint16_t>>;

template <class Key>
constexpr Key kTopBit = Key{1} << (8 * sizeof(Key) - 1);

/// A float of any format, by its bits.
template <auto kInfinity>
struct FloatBits {
  static constexpr auto kGreatest = kInfinity;
  decltype(kInfinity) bits;
};

template <class Body>
void with_elements(const Tensor& tensor, const Body& body) {
  if (tensor.dtype == DType::HFloat) return body(static_cast<const FloatBits<std::uint16_t{0x7C00}>*>(tensor.data));
  if (tensor.dtype == DType::BFloat) return body(static_cast<const FloatBits<std::uint16_t{0x7F80}>*>(tensor.data));
  with_real_type(tensor.dtype, [&]<class T>(T) {
    if constexpr (std::is_integral_v<T>) {
      body(static_cast<const T*>(tensor.data));
    } else {
      body(static_cast<const FloatBits<std::bit_cast<KeyOf<T>>(std::numeric_limits<T>::infinity())>*>(tensor.data));
    }
  });
}

template <bool kZerosTie, class T>
KeyOf<T> to_key(T value) {
  using Key = KeyOf<T>;
  if constexpr (std::is_integral_v<T>) {
    return static_cast<Key>(static_cast<Key>(value) - static_cast<Key>(std::numeric_limits<T>::min()));
  } else {
    const auto magnitude = static_cast<Key>(value.bits & ~kTopBit<Key>);
    const Key bits = kZerosTie && magnitude == 0 ? 0 : value.bits;
    const auto flip = static_cast<Key>((Key{0} - (bits >> (8 * sizeof(Key) - 1))) | kTopBit<Key>);
    return magnitude > T::kGreatest ? std::numeric_limits<Key>::max() : bits ^ flip;
  }
}

template <class T>
T from_key(KeyOf<T> key) {
  using Key = KeyOf<T>;
  if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(key + static_cast<Key>(std::numeric_limits<T>::min()));
  } else {
    return {static_cast<Key>(key ^ (((key >> (8 * sizeof(Key) - 1)) - 1) | kTopBit<Key>))};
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
  // vqsort has no 8-bit keys, and on most CPUs it is several times slower with 16-bit ones.
  using Key = decltype(KeyOf<T>{} + 0U);
  sort_each_row<Key>(
      output.shape, [=](std::int64_t position, std::int64_t) { return to_key<false>(input[position]); },
      [=](std::int64_t position, Key key) { values[position] = from_key<T>(static_cast<KeyOf<T>>(key)); });
}

/// Sorting each key with its place in the low bits is a stable sort.
template <class T>
void sort_places(const T* input, const Tensor& output) {
  const auto key_at = [=](std::int64_t position) -> std::uint64_t { return to_key<true>(input[position]); };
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
  with_elements(call.inputs[0], [&](const auto* input) { sort_values(input, call.output); });
}

void argsort_rows(const Call& call) {
  with_elements(call.inputs[0], [&](const auto* input) { sort_places(input, call.output); });
}

}  // namespace fumo::cpu
