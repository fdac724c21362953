// Shapes and strides.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <utility>

namespace fumo {

/// Numo's limit. It also lets a set of axes fit one word.
inline constexpr int kMaxRank = 62;
/// Keeps every byte count far from overflow.
inline constexpr std::int64_t kMaxElements = std::int64_t{1} << 56;

/// Bit `i` stands for axis `i`.
using AxisSet = std::uint64_t;
constexpr AxisSet axis_bit(int axis) { return AxisSet{1} << axis; }
constexpr AxisSet all_axes(int rank) { return rank >= 64 ? ~AxisSet{0} : axis_bit(rank) - 1; }
constexpr bool has_axis(AxisSet axes, int axis) { return ((axes >> axis) & 1) != 0; }

/// One number per axis. Every operation copies several, so usual ranks stay off the heap. Their spare places hold 1,
/// which changes no product, so that work on all `kLocal` places needs no loop.
class Dims {
 public:
  static constexpr int kLocal = 4;

  Dims() = default;
  explicit Dims(int count, std::int64_t value = 0) {
    for (int i = 0; i < count; ++i) push_back(value);
  }
  Dims(std::initializer_list<std::int64_t> values) {
    for (const auto value : values) push_back(value);
  }
  Dims(const Dims& other) : local_(other.local_), size_(other.size_) {
    if (spilled()) [[unlikely]]
      heap_ = heap_copy();
  }
  Dims& operator=(const Dims& other) {
    if (spilled() || other.spilled()) [[unlikely]] {
      assign_spilled(other);
    } else {
      local_ = other.local_;
      size_ = other.size_;
    }
    return *this;
  }
  ~Dims() {
    if (spilled()) [[unlikely]]
      delete[] heap_;
  }

  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  /// If not, `kLocal` places may be read from `begin()`.
  [[nodiscard]] bool spilled() const { return __builtin_expect(size_ > kLocal, 0) != 0; }
  std::int64_t* begin() { return spilled() ? heap_ : local_.data(); }
  [[nodiscard]] const std::int64_t* begin() const { return spilled() ? heap_ : local_.data(); }
  std::int64_t* end() { return begin() + size_; }
  [[nodiscard]] const std::int64_t* end() const { return begin() + size_; }
  std::int64_t& operator[](int axis) { return begin()[axis]; }
  std::int64_t operator[](int axis) const { return begin()[axis]; }
  std::int64_t& back() { return end()[-1]; }
  [[nodiscard]] std::int64_t back() const { return end()[-1]; }

  /// Throws a dimension error past `kMaxRank`.
  void push_back(std::int64_t value) {
    if (size_ >= kLocal) [[unlikely]]
      return push_spilled(value);
    local_[size_++] = value;
  }
  void pop_back() {
    if (spilled()) [[unlikely]]
      return pop_spilled();
    local_[--size_] = 1;
  }
  void insert(int axis, std::int64_t value) {
    for (std::int64_t* at = begin() + axis; at != end(); ++at) std::swap(*at, value);
    push_back(value);
  }
  void erase(int axis) {
    std::shift_left(begin() + axis, end(), 1);
    pop_back();
  }
  bool operator==(const Dims& other) const {
    if (size_ != other.size_) return false;
    if (spilled()) return std::equal(heap_, heap_ + size_, other.heap_);
    return __builtin_memcmp(&local_, &other.local_, sizeof local_) == 0;
  }

 private:
  [[nodiscard]] std::int64_t* heap_copy() const;
  void assign_spilled(const Dims& other);
  void push_spilled(std::int64_t value);
  void pop_spilled();

  union {
    std::array<std::int64_t, kLocal> local_{1, 1, 1, 1};
    std::int64_t* heap_;
  };
  int size_ = 0;
};

/// Calls `visit(axis)` from the last axis to the first. It may start among the spare places, which it must leave 1.
template <class Visit>
[[gnu::always_inline]] inline void for_each_place(const Dims& dims, const Visit& visit) {
  if (dims.spilled()) {
    for (int axis = dims.size() - 1; axis >= 0; --axis) visit(axis);
    return;
  }
#pragma GCC unroll 4
  for (int axis = Dims::kLocal - 1; axis >= 0; --axis) visit(axis);
}

/// The product of extents that `checked_count` has accepted.
inline std::int64_t element_count(const Dims& shape) {
  std::int64_t count = 1;
  for_each_place(shape, [&](int axis) { count *= shape[axis]; });
  return count;
}

/// Throws an argument error for a negative extent, and a range error past `kMaxElements`.
std::int64_t checked_count(const Dims& shape);

/// Turns extents into their row-major strides.
inline void make_strides(Dims& dims) {
  std::int64_t stride = 1;
  for_each_place(dims, [&](int axis) { dims[axis] = std::exchange(stride, stride * dims[axis]); });
}

inline Dims row_major_strides(const Dims& shape) {
  Dims strides = shape;
  make_strides(strides);
  return strides;
}

/// Axes of length 1 may have any stride.
inline bool is_row_major(const Dims& shape, const Dims& strides) {
  const std::int64_t* steps = strides.begin();
  std::int64_t stride = 1;
  std::int64_t differences = 0;
  for_each_place(shape, [&](int axis) {
    if (shape[axis] == 1) return;
    differences |= steps[axis] ^ stride;
    stride *= shape[axis];
  });
  return differences == 0;
}

/// The axis with the least stride that moves at all, the last of them in a tie, or -1.
int fastest_axis(const Dims& shape, const Dims& strides);

/// Aligns the last axes and stretches lengths of 1. Throws a shape error.
Dims broadcast_shapes(const Dims& first, const Dims& second);
/// As Ruby prints an Array.
std::string to_string(const Dims& dims);

}  // namespace fumo
