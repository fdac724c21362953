// Shapes and strides.
#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <string>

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

/// One number per axis. Every operation copies several, so usual ranks stay off the heap.
class Dims {
 public:
  Dims() = default;
  explicit Dims(int count, std::int64_t value = 0) {
    for (int i = 0; i < count; ++i) push_back(value);
  }
  Dims(std::initializer_list<std::int64_t> values) {
    for (const auto value : values) push_back(value);
  }
  Dims(const Dims& other) : local_(other.local_), size_(other.size_) {
    if (other.spilled_) [[unlikely]]
      copy_spilled(other);
  }
  Dims& operator=(const Dims& other) {
    if (this == &other) return *this;
    if (other.spilled_ || spilled_) [[unlikely]] {
      copy_spilled(other);
    } else {
      local_ = other.local_;
      size_ = other.size_;
    }
    return *this;
  }
  ~Dims() {
    if (spilled_) [[unlikely]]
      delete[] heap_;
  }

  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  std::int64_t* begin() { return spilled_ ? heap_ : local_.values; }
  [[nodiscard]] const std::int64_t* begin() const { return spilled_ ? heap_ : local_.values; }
  std::int64_t* end() { return begin() + size_; }
  [[nodiscard]] const std::int64_t* end() const { return begin() + size_; }
  std::int64_t& operator[](int axis) { return begin()[axis]; }
  std::int64_t operator[](int axis) const { return begin()[axis]; }
  std::int64_t& back() { return end()[-1]; }
  [[nodiscard]] std::int64_t back() const { return end()[-1]; }

  /// Throws a dimension error past `kMaxRank`.
  void push_back(std::int64_t value) {
    if (size_ >= kLocal) [[unlikely]]
      spill();
    begin()[size_++] = value;
  }
  void fill(std::int64_t value) {
    if (spilled_) [[unlikely]] {
      std::fill_n(heap_, size_, value);
    } else {
      std::ranges::fill(local_.values, value);
    }
  }
  void pop_back() { --size_; }
  void insert(int axis, std::int64_t value) {
    push_back(value);
    std::rotate(begin() + axis, end() - 1, end());
  }
  void erase(int axis) {
    std::rotate(begin() + axis, begin() + axis + 1, end());
    pop_back();
  }
  bool operator==(const Dims& other) const {
    if (size_ != other.size_) return false;
    const std::int64_t* theirs = other.begin();
    for (const std::int64_t value : *this) {
      if (value != *theirs++) return false;
    }
    return true;
  }

 private:
  static constexpr int kLocal = 4;
  struct Local {
    std::int64_t values[kLocal];
  };
  void spill();
  void copy_spilled(const Dims& other);

  union {
    Local local_{};
    std::int64_t* heap_;
  };
  int size_ = 0;
  bool spilled_ = false;
};

/// The product of extents that `checked_count` has accepted.
inline std::int64_t element_count(const Dims& shape) {
  std::int64_t count = 1;
  for (const auto extent : shape) count *= extent;
  return count;
}

/// Throws an argument error for a negative extent, and a range error past `kMaxElements`.
std::int64_t checked_count(const Dims& shape);

/// Overwrites `strides`, which are as many as the extents.
inline void set_row_major(const Dims& shape, Dims& strides) {
  const std::int64_t* extents = shape.begin();
  std::int64_t* steps = strides.begin();
  std::int64_t stride = 1;
  for (int axis = shape.size() - 1; axis >= 0; --axis) {
    steps[axis] = stride;
    stride *= extents[axis];
  }
}

inline Dims row_major_strides(const Dims& shape) {
  Dims strides = shape;
  set_row_major(shape, strides);
  return strides;
}

/// Axes of length 1 may have any stride.
inline bool is_row_major(const Dims& shape, const Dims& strides) {
  std::int64_t stride = 1;
  for (int axis = shape.size() - 1; axis >= 0; --axis) {
    if (shape[axis] != 1 && strides[axis] != stride) return false;
    stride *= shape[axis];
  }
  return true;
}

/// The axis with the least stride that moves at all, the last of them in a tie, or -1.
int fastest_axis(const Dims& shape, const Dims& strides);

/// Aligns the last axes and stretches lengths of 1. Throws a shape error.
Dims broadcast_shapes(const Dims& first, const Dims& second);
/// As Ruby prints an Array.
std::string to_string(const Dims& dims);

}  // namespace fumo
