// Memory that code outside the engine holds an address of: C extensions, other libraries, mapped files.
#pragma once

#include <memory>

#include "engine/array.hpp"
#include "engine/memory.hpp"

namespace fumo {

enum class Permission : std::uint8_t { Read, Write };

/// The address of position 0 of the array's storage (null if it is empty), which from now on stays valid and current
/// for as long as the storage lives: every write to it is done at once, in place. Once foreign code may write there
/// too, which it may do between any two calls, operations read the storage at once. An address on the device always
/// has that permission, and is current in stream order. A storage is pinned in one place only.
void* pin(const Array& array, Permission permission, Place place = Place::Host);

/// A new row-major array whose elements are at `data`, which is aligned to an element on the host and to 32 bytes on
/// the device. The engine takes the memory as its own: it may write there, and on the host it may read 128 bytes
/// past the end. To share the memory instead, `pin` the result with `Permission::Write` before any other use; the
/// address stays, and nothing past the end is read. `owner` is dropped under the lock, on any thread, when no array
/// or recipe needs the memory, so its deleter must not call the front end.
Array adopt(DType dtype, const Dims& shape, Place place, void* data, std::shared_ptr<void> owner);

/// Lets foreign code read and write an array's row-major elements on the host, as `pin` does, but only while this
/// object lives. Elements that do not lie so are copied, and `write_back` stores that copy.
class HostLoan {
 public:
  /// An unallocated array gives zeros.
  explicit HostLoan(const Array& array);
  ~HostLoan();
  HostLoan(const HostLoan&) = delete;
  HostLoan& operator=(const HostLoan&) = delete;

  [[nodiscard]] char* data() const { return data_; }
  void write_back() const;

 private:
  Array original_;
  Array lent_;
  char* data_ = nullptr;
};

}  // namespace fumo
