#include "engine/exchange.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "engine/backend.hpp"
#include "engine/collection.hpp"
#include "engine/graph/storage.hpp"

namespace fumo {
namespace {

// A process may have only so many mappings, and below this a read is as quick.
constexpr std::int64_t kLeastMappedBytes = 64 << 10;

Array bits_from_bytes(const Array& bytes) { return map(Op::Ne, bytes, Number::from_int(DType::UInt8, 0)); }

/// `fill` runs without the lock: no other thread knows the array yet.
template <class Fill>
Array filled_on_host(DType dtype, const Dims& shape, const Fill& fill) {
  Array array;
  char* data = nullptr;
  {
    const Operation operation;
    collect_before_staging(element_count(shape) * size_of(dtype));
    const NodeRef node = make_host_node(dtype, shape);
    data = node->host().data();
    array = make_array(node);
  }
  blocking([&] { fill(data); });
  return array;
}

void read_from_file(int descriptor, std::int64_t offset, std::int64_t bytes, char* data) {
  for (std::int64_t done = 0; done < bytes;) {
    const ssize_t count = pread(descriptor, data + done, static_cast<std::size_t>(bytes - done), offset + done);
    if (count == 0) fail(ErrorKind::Runtime, "the file became shorter while it was being read");
    if (count > 0) {
      done += count;
    } else if (errno != EINTR) {
      fail(ErrorKind::Runtime, "cannot read the file: " + std::generic_category().message(errno));
    }
  }
}

/// Null if the system declines, as some file systems do. Writes never reach the file. An ordinary page follows it,
/// since a read past a file's last page is a bus error.
std::shared_ptr<void> map_file(int descriptor, std::int64_t offset, std::int64_t bytes) {
  constexpr int kAccess = PROT_READ | PROT_WRITE;
  constexpr int kPrivate = MAP_PRIVATE | MAP_NORESERVE;
  const std::int64_t page = sysconf(_SC_PAGESIZE);
  const std::int64_t head = offset % page;
  const auto length = static_cast<std::size_t>(head + bytes + page);
  void* start = mmap(nullptr, length, kAccess, kPrivate | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) return nullptr;
  std::shared_ptr<void> whole(start, [length](void* address) { munmap(address, length); });
  if (mmap(start, length - page, kAccess, kPrivate | MAP_FIXED, descriptor, offset - head) == MAP_FAILED)
    return nullptr;
  return {std::move(whole), static_cast<char*>(start) + head};
}

Array from_foreign_device(DType dtype, const Layout& layout, const char* first) {
  const Operation operation;
  const Span span = layout.span();
  const NodeRef node = make_node(NodeKind::Stored, dtype, {span.size()});
  node->device() = Buffer(Place::Device, node->bytes());
  backend().memory()->copy(node->device().reclaim(), first + span.begin * size_of(dtype), node->bytes());
  backend().synchronize();
  Array view = make_array(node);
  view.shape = layout.shape;
  view.strides = layout.strides;
  view.offset = -span.begin;
  return copy(view);
}

}  // namespace

Array from_file(DType dtype, const Dims& shape, int descriptor, std::int64_t offset, bool may_map) {
  const std::int64_t bytes = checked_count(shape) * size_of(dtype);
  if (bytes == 0) return unallocated(dtype, shape);
  if (dtype == DType::Bit) return bits_from_bytes(from_file(DType::UInt8, shape, descriptor, offset, may_map));
  if (may_map && bytes >= kLeastMappedBytes && offset % size_of(info(dtype).real) == 0) {
    const std::shared_ptr<void> mapped = map_file(descriptor, offset, bytes);
    if (mapped) return adopt(dtype, shape, Place::Host, mapped.get(), mapped);
  }
  return filled_on_host(dtype, shape, [&](char* data) { read_from_file(descriptor, offset, bytes, data); });
}

Array from_foreign(Place place, DType dtype, const Dims& shape, const Dims& strides, const void* first) {
  if (checked_count(shape) == 0) return unallocated(dtype, shape);
  if (dtype == DType::Bit) return bits_from_bytes(from_foreign(place, DType::UInt8, shape, strides, first));
  const auto* from = static_cast<const char*>(first);
  if (place == Place::Device) return from_foreign_device(dtype, {shape, strides, 0}, from);
  return filled_on_host(dtype, shape,
                        [&](char* data) { copy_strided(dtype, shape, data, row_major_strides(shape), from, strides); });
}

}  // namespace fumo
