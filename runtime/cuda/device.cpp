#include "runtime/cuda/device.hpp"

#include <format>
#include <limits>

#include "engine/error.hpp"
#include "engine/lock.hpp"
#include "engine/settings.hpp"
#include "runtime/cuda/memory.hpp"
#include "runtime/cuda/modules.hpp"

namespace fumo::cuda {
namespace {

constexpr std::int64_t kMaxBlocks = std::numeric_limits<std::int32_t>::max();

unsigned checked_blocks(Grid grid) {
  if (grid.blocks > kMaxBlocks) {
    fail(ErrorKind::Range, std::format("a kernel needs {} blocks, and the GPU runs at most {}; split the array",
                                       grid.blocks, kMaxBlocks));
  }
  return static_cast<unsigned>(grid.blocks);
}

}  // namespace

Device::Device(int ordinal) {
  const DiskCache cache = DiskCache::configured();
  blocking([&] {
    const Properties properties(ordinal);
    // The compiler comes first, so that a process that falls back to the CPU for want of it holds no context.
    jit::NvrtcCompiler compiler(properties.architecture, properties.driver_major, cache);
    context_ = std::make_unique<Context>(properties);
    memory_ = std::make_unique<Memory>(*context_);
    modules_ = std::make_unique<Modules>(*context_, std::move(compiler));
  });
}

// Queued kernels need their modules.
Device::~Device() {
  if (const auto* driver = context_->try_enter_stream()) driver->cuStreamSynchronize(context_->stream());
}

Function Device::function(const std::string& source, const char* name) {
  const auto code = modules_->get(source);
  return {code->function(name), code};
}

void Device::compile(std::span<const std::string> sources) { modules_->load(sources); }

void Device::enqueue(const Function& function, Grid grid, const Launch& launch) {
  const unsigned blocks = checked_blocks(grid);
  if (context_->queue().full()) context_->submit();
  QueuedLaunch& queued = context_->queue().add();
  queued.function = function.handle;
  queued.blocks = blocks;
  queued.threads = static_cast<unsigned>(grid.threads);
  queued.words.assign_range(launch.arguments);
  queued.in_place = launch.in_place;
  // A write in place is dropped if it fails, so it must not wait for a caller that cannot report that.
  if (launch.in_place) context_->submit();
}

void Device::submit() { context_->stream(); }

void Device::launch_with(const Function& function, Grid grid, const void** parameter_addresses) {
  if (grid.blocks == 0) return;
  const auto& driver = context_->enter();
  driver.require(driver.cuLaunchKernel(function.handle, checked_blocks(grid), 1, 1, static_cast<unsigned>(grid.threads),
                                       1, 1, 0, context_->stream(), const_cast<void**>(parameter_addresses), nullptr),
                 "launch a kernel (cuLaunchKernel)");
}

void Device::fill(void* address, std::uint8_t byte, std::size_t count) {
  if (count == 0) return;
  const auto& driver = context_->enter();
  driver.require(driver.cuMemsetD8Async(device_pointer(address), byte, count, context_->stream()),
                 "fill GPU memory (cuMemsetD8Async)");
}

void Device::synchronize() { context_->synchronize(); }

CUstream_st* Device::stream() {
  context_->enter();
  return context_->stream();
}

DeviceMemory& Device::memory() { return *memory_; }

Fences& Device::fences() { return memory_->fences(); }

}  // namespace fumo::cuda
