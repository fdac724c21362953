// Queries of the driver and its devices, and contexts.
#include "ruby_ext/ext/cuda/support.hpp"

namespace fumo::ruby {
namespace {

/// Finding it creates no context.
CUdevice driver_device(VALUE ordinal, Library blamed) {
  const auto& driver = cuda::started_driver();
  CUdevice device = 0;
  driver.require(driver.cuDeviceGet(&device, to_int32(ordinal)), "find that GPU (cuDeviceGet)", blamed);
  return device;
}

VALUE count_devices(VALUE /*gpu*/) {
  const Lock lock;
  return INT2FIX(cuda::gpus().count());
}

VALUE find_device(VALUE /*gpu*/, VALUE ordinal) { return INT2FIX(driver_device(ordinal, Library::Driver)); }

VALUE device_attribute(VALUE /*gpu*/, VALUE attribute, VALUE ordinal) {
  const auto& driver = cuda::started_driver();
  const auto which = static_cast<CUdevice_attribute>(to_int32(attribute));
  int value = 0;
  driver.require(driver.cuDeviceGetAttribute(&value, which, driver_device(ordinal, Library::Runtime)),
                 "read that attribute (cuDeviceGetAttribute)");
  return INT2NUM(value);
}

VALUE can_access_peer(VALUE /*gpu*/, VALUE ordinal, VALUE peer) {
  const auto& driver = cuda::started_driver();
  int answer = 0;
  driver.require(driver.cuDeviceCanAccessPeer(&answer, driver_device(ordinal, Library::Runtime),
                                              driver_device(peer, Library::Runtime)),
                 "ask about peer access (cuDeviceCanAccessPeer)");
  return INT2FIX(answer);
}

VALUE driver_version(VALUE /*gpu*/) {
  const auto& driver = cuda::started_driver();
  int version = 0;
  driver.require(driver.cuDriverGetVersion(&version), "query the driver (cuDriverGetVersion)");
  return INT2FIX(version);
}

VALUE toolkit_version(VALUE /*gpu*/) { return INT2FIX(CUDA_VERSION); }

VALUE create_context(VALUE /*gpu*/, VALUE flags, VALUE device) {
  const auto& driver = cuda::started_driver();
  // The headers name a different version in each release, and every driver has this one.
  const auto create = driver.library.function<CUresult (*)(CUcontext*, unsigned, CUdevice)>("cuCtxCreate_v2");
  CUcontext context = nullptr;
  driver.require(create(&context, to_unsigned(flags), to_int32(device)), "create a context (cuCtxCreate)",
                 Library::Driver);
  return ULL2NUM(reinterpret_cast<std::uintptr_t>(context));
}

/// A thread that has none gets Fumo's.
VALUE current_context(VALUE /*gpu*/) {
  const Lock lock;
  const auto& driver = cuda::started_driver();
  const auto query = [&] {
    CUcontext context = nullptr;
    driver.require(driver.cuCtxGetCurrent(&context), "find the context (cuCtxGetCurrent)", Library::Driver);
    return reinterpret_cast<std::uintptr_t>(context);
  };
  if (query() == 0) cuda::gpus().current().context().enter();
  return ULL2NUM(query());
}

}  // namespace

void define_gpu_facts(VALUE gpu) {
  define_singleton(gpu, "device_count", method<count_devices>());
  define_singleton(gpu, "device", method<find_device>());
  define_singleton(gpu, "attribute", method<device_attribute>());
  define_singleton(gpu, "peer_access", method<can_access_peer>());
  define_singleton(gpu, "driver_version", method<driver_version>());
  define_singleton(gpu, "toolkit_version", method<toolkit_version>());
  define_singleton(gpu, "create_context", method<create_context>());
  define_singleton(gpu, "current_context", method<current_context>());
}

}  // namespace fumo::ruby
