#include "runtime/cuda/routines/radix_sorter.hpp"

#include <bit>
#include <limits>

#include "engine/error.hpp"
#include "engine/lock.hpp"
#include "jit/shared_library.hpp"
#include "runtime/cuda/routines/routines.hpp"
#include "runtime/cuda/routines/sort_module.hpp"

namespace fumo::cuda {
namespace {

void run(FumoRadixSort& request) {
  // The extension's run path leads to it.
  static const auto radix_sort = SharedLibrary({"libfumo_sort.so"}, "build Fumo again with the CUDA Toolkit's nvcc")
                                     .function<decltype(&fumo_radix_sort)>("fumo_radix_sort");
  if (const char* failure = radix_sort(&request)) {
    fail(request.ran_out_of_memory ? ErrorKind::Memory : ErrorKind::Backend, Library::Runtime,
         std::string("cannot sort on the GPU: ") + failure);
  }
}

}  // namespace

RadixSorter::RadixSorter(std::int64_t count, int key_bytes, bool with_order) : count_(count) {
  if (with_order) require_sortable(count);
  for (auto& buffer : keys_) buffer = device_scratch(count, key_bytes);
  if (!with_order) return;
  for (auto& buffer : order_) buffer = device_scratch(count, sizeof(std::uint32_t));
}

void RadixSorter::sort(Device& device, int key_bytes, int bits) {
  const auto positions = [](const Buffer& buffer) { return reinterpret_cast<std::uint32_t*>(buffer.data()); };
  FumoRadixSort request{.keys = {keys_[0].data(), keys_[1].data()},
                        .values = {positions(order_[0]), positions(order_[1])},
                        .current = static_cast<int>(current_),
                        .key_bytes = key_bytes,
                        .bits = bits,
                        .count = static_cast<std::uint64_t>(count_),
                        .scratch = nullptr,
                        .scratch_bytes = 0,
                        .stream = device.stream()};
  // The first call loads the module, and the driver may have to compile it.
  blocking([&] { run(request); });
  const Buffer scratch(Place::Device, std::max<std::size_t>(request.scratch_bytes, 1));
  request.scratch = scratch.data();
  run(request);
  current_ = static_cast<std::size_t>(request.current);
}

void require_sortable(std::int64_t count) {
  if (count > std::numeric_limits<std::uint32_t>::max()) {
    fail(ErrorKind::Range,
         "the GPU finds the order of fewer than 2**32 elements in a row, not " + std::to_string(count));
  }
}

int bits_for(std::int64_t count) { return static_cast<int>(std::bit_width(static_cast<std::uint64_t>(count - 1) | 1)); }

}  // namespace fumo::cuda
