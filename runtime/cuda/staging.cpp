#include "runtime/cuda/staging.hpp"

#include <algorithm>
#include <cstring>

#include "engine/lock.hpp"
#include "engine/observer.hpp"
#include "runtime/cpu/thread_pool.hpp"

namespace fumo::cuda {
namespace {

constexpr std::size_t kUploadAlignment = 256;

}  // namespace

Staging::~Staging() {
  const auto* driver = context_.try_enter_stream();
  if (driver == nullptr) return;
  driver->cuStreamSynchronize(context_.stream());
  for (const auto& [data, done] : segments_) {
    if (data != nullptr) driver->cuMemFreeHost(data);
    if (done != nullptr) driver->cuEventDestroy(done);
  }
}

const Staging::Segment& Staging::segment(std::size_t index) {
  auto& found = segments_[index % kSegments];
  if (found.data != nullptr) return found;
  const auto& driver = context_.enter();
  if (found.done == nullptr)
    driver.require(driver.cuEventCreate(&found.done, CU_EVENT_DISABLE_TIMING), "make an event (cuEventCreate)");
  void* data = nullptr;
  driver.require(driver.cuMemHostAlloc(&data, kSegmentBytes, 0), "pin host memory (cuMemHostAlloc)");
  found.data = static_cast<char*>(data);
  return found;
}

void Staging::advance() {
  const auto& driver = context_.enter();
  driver.require(driver.cuEventRecord(segment(current_).done, context_.stream()), "record an event (cuEventRecord)");
  // An event that was never recorded counts as complete.
  auto* const next_is_free = segment(current_ + 1).done;
  if (driver.cuEventQuery(next_is_free) != CUDA_SUCCESS) {
    blocking(
        [&] { driver.require(driver.cuEventSynchronize(next_is_free), "finish the GPU's work (cuEventSynchronize)"); });
  }
  ++current_;
  used_ = 0;
}

void Staging::upload(CUdeviceptr device, const char* host, std::size_t bytes) {
  const auto& driver = context_.enter();
  const auto send = [&] {
    for (std::size_t start = 0; start < bytes; start += kSegmentBytes) {
      const auto part = std::min(bytes - start, kSegmentBytes);
      if (used_ + part > kSegmentBytes) advance();
      char* const pinned = segment(current_).data + used_;
      parallel_copy(pinned, host + start, part);
      driver.require(driver.cuMemcpyHtoDAsync(device + start, pinned, part, context_.stream()),
                     "copy to the GPU (cuMemcpyHtoDAsync)");
      used_ += (part + kUploadAlignment - 1) / kUploadAlignment * kUploadAlignment;
    }
  };
  if (bytes > kSegmentBytes) {
    blocking(send);
  } else {
    send();
  }
}

// The stream runs earlier uploads first, so a download may use any segment, and leaves the whole ring free.
// Parts alternate between two segments: the device fills one while the host empties the other.
void Staging::download(char* host, CUdeviceptr device, std::size_t bytes) {
  if (bytes == 0) return;
  const auto& driver = context_.enter();
  const std::size_t last = (bytes - 1) / kSegmentBytes;
  const std::array<Segment, 2> pair{segment(0), segment(last > 0 ? 1 : 0)};
  const auto size_of_part = [&](std::size_t part) { return std::min(bytes - part * kSegmentBytes, kSegmentBytes); };
  const auto require = [&](CUresult result) { driver.require(result, "read the GPU's results (cuMemcpyDtoHAsync)"); };
  const auto request = [&](std::size_t part) {
    const auto& [data, done] = pair[part % 2];
    require(driver.cuMemcpyDtoHAsync(data, device + part * kSegmentBytes, size_of_part(part), context_.stream()));
    if (part < last) require(driver.cuEventRecord(done, context_.stream()));
  };
  const auto collect = [&](std::size_t part) {
    const auto& [data, done] = pair[part % 2];
    require(part < last ? driver.cuEventSynchronize(done) : driver.cuStreamSynchronize(context_.stream()));
    parallel_copy(host + part * kSegmentBytes, data, size_of_part(part));
  };

  const Wait wait;
  blocking([&] {
    request(0);
    for (std::size_t part = 0; part <= last; ++part) {
      if (part < last) request(part + 1);
      collect(part);
    }
  });
  current_ = 0;
  used_ = 0;
}

}  // namespace fumo::cuda
