#include "runtime/cuda/context.hpp"

#include <array>

#include "engine/lock.hpp"
#include "engine/log.hpp"
#include "engine/observer.hpp"

namespace fumo::cuda {

Properties::Properties(int ordinal) : id(static_cast<DeviceId>(ordinal)) {
  const auto& driver = started_driver();
  const auto query = [&](CUresult result) { driver.require(result, "query the GPU"); };
  const auto attribute = [&](CUdevice_attribute which) {
    int value = 0;
    query(driver.cuDeviceGetAttribute(&value, which, device));
    return value;
  };
  query(driver.cuDeviceGet(&device, ordinal));
  architecture = attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) * 10 +
                 attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
  allocates_in_stream = attribute(CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED) != 0;
  query(driver.cuDeviceTotalMem(&memory_bytes, device));

  int version = 0;
  query(driver.cuDriverGetVersion(&version));
  driver_major = version / 1000;

  std::array<char, 256> name{};
  query(driver.cuDeviceGetName(name.data(), name.size(), device));
  log(LogLevel::Info, "GPU {}: {}, sm_{}, {} MiB, driver for CUDA {}", ordinal, name.data(), architecture,
      memory_bytes >> 20, driver_major);
}

// The context is never released: destroying it would only slow the exit.
Context::Context(const Properties& properties) : properties_(properties) {
  driver_.require(driver_.cuDevicePrimaryCtxRetain(&context_, properties.device),
                  "create a CUDA context (cuDevicePrimaryCtxRetain)");
  driver_.require(enter().cuStreamCreate(&stream_, CU_STREAM_NON_BLOCKING), "create a CUDA stream (cuStreamCreate)");
  queue_ = std::make_unique<LaunchQueue>(driver_, stream_);
}

Context::~Context() {
  if (try_enter() == nullptr) return;
  queue_->forget_graphs();
  driver_.cuStreamDestroy(stream_);
}

const Driver& Context::enter() const {
  if (driver_is_inherited()) refuse_inherited_driver();
  driver_.require(driver_.cuCtxSetCurrent(context_), "enter the CUDA context (cuCtxSetCurrent)");
  return driver_;
}

const Driver* Context::try_enter() const noexcept {
  return !driver_is_inherited() && driver_.cuCtxSetCurrent(context_) == CUDA_SUCCESS ? &driver_ : nullptr;
}

const Driver* Context::try_enter_stream() const noexcept {
  try {
    submit();
    return &driver_;
  } catch (const std::exception&) {
    return nullptr;
  }
}

void Context::submit() const {
  enter();
  queue_->submit();
}

void Context::synchronize() const {
  submit();
  const Wait wait;
  blocking(
      [&] { driver_.require(driver_.cuStreamSynchronize(stream_), "finish the GPU's work (cuStreamSynchronize)"); });
}

}  // namespace fumo::cuda
