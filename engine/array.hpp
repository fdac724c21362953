// An array: a view of a storage. Making views needs no lock and moves no data.
#pragma once

#include <atomic>
#include <cstdint>
#include <utility>

#include "engine/dims.hpp"
#include "engine/dtype.hpp"

namespace fumo {

/// The part of a storage (graph/storage.hpp) that handles touch without the lock.
struct StorageHeader {
  std::atomic<std::int32_t> handles{1};
};

class StorageRef {
 public:
  StorageRef() = default;
  /// Takes over one count.
  explicit StorageRef(StorageHeader* storage) : storage_(storage) {}
  StorageRef(const StorageRef& other) : storage_(other.storage_) {
    if (storage_ != nullptr) storage_->handles.fetch_add(1, std::memory_order_relaxed);
  }
  StorageRef(StorageRef&& other) noexcept : storage_(std::exchange(other.storage_, nullptr)) {}
  StorageRef& operator=(StorageRef other) noexcept {
    std::swap(storage_, other.storage_);
    return *this;
  }
  ~StorageRef() {
    if (storage_ == nullptr) return;
    // No other thread can copy the only handle, so that one needs no costly atomic write.
    std::atomic<std::int32_t>& handles = storage_->handles;
    if (handles.load(std::memory_order_acquire) == 1 || handles.fetch_sub(1, std::memory_order_acq_rel) == 1) {
      abandon(storage_);
    }
  }

  [[nodiscard]] StorageHeader* get() const { return storage_; }
  explicit operator bool() const { return storage_ != nullptr; }

 private:
  static void abandon(StorageHeader* storage) noexcept;
  StorageHeader* storage_ = nullptr;
};

/// Element `i` has the address `offset + i . strides`. In a plain array that is its position in `storage`. In an
/// indexed one it is a position in `index`, which holds positions in `storage`. Either way a new shape, strides
/// and offset make a view that writes through, and whoever sets them keeps every address in range. An array
/// that is written to must not reach one address twice.
struct Array {
  StorageRef storage;
  StorageRef index;
  Dims shape;
  Dims strides;
  std::int64_t offset = 0;
  DType dtype = DType::Bit;

  [[nodiscard]] int rank() const { return shape.size(); }
  [[nodiscard]] std::int64_t size() const { return element_count(shape); }
  [[nodiscard]] bool indexed() const { return static_cast<bool>(index); }
  [[nodiscard]] bool contiguous() const { return !indexed() && is_row_major(shape, strides); }
};

// Views. Arguments are the caller's to check, except where an error is named.

/// `count` elements along `axis`, from `start`, `step` apart.
Array slice(Array array, int axis, std::int64_t start, std::int64_t count, std::int64_t step = 1);
/// Drops `axis`, keeping `position` along it.
Array pick(Array array, int axis, std::int64_t position);
/// Adds an axis of length 1 before `axis`.
Array expand(Array array, int axis);
/// The result's axis `i` is `axes[i]`.
Array permute(Array array, const Dims& axes);
/// For reading only. Throws a shape error.
Array broadcast(Array array, const Dims& shape);
Dims broadcast_strides(const Array& array, const Dims& shape);
/// Gives `array` the same elements in `shape` if strides can say that, and tells whether they could.
bool restride(Array& array, const Dims& shape);

}  // namespace fumo
