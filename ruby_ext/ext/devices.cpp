#include "ruby_ext/ext/devices.hpp"

#include <fmt/core.h>

#include <atomic>
#include <utility>

#include "engine/backend.hpp"
#include "engine/loans.hpp"
#include "engine/lock.hpp"
#include "engine/memory.hpp"
#include "ruby_ext/ext/handle.hpp"
#include "ruby_ext/ext/numbers.hpp"

namespace fumo::ruby {
namespace {

VALUE selected_device(VALUE /*devices*/) { return INT2FIX(current_device); }

/// Ruby gives the native thread of a finished Thread to a later one.
void start_threads_on_first_device() {
  const auto reset = [](rb_event_flag_t, VALUE, VALUE, ID, VALUE) { current_device = 0; };
  static std::atomic_flag hooked;
  if (!hooked.test_and_set()) rb_add_event_hook(reset, RUBY_EVENT_THREAD_BEGIN, Qnil);
}

VALUE select_device(VALUE /*devices*/, VALUE id) {
  const int ordinal = to_int32(id);
  if (!std::in_range<DeviceId>(ordinal)) {
    fail(ErrorKind::Backend, Library::Runtime, fmt::format("invalid device ordinal {}", ordinal));
  }
  {
    // Asking for its memory starts the device. If the back end starts only now, no other device does.
    const Lock lock;
    const OnDevice trial(static_cast<DeviceId>(ordinal));
    if (backend().memory() == nullptr && ordinal != 0) {
      fail(ErrorKind::Backend, Library::Runtime,
           fmt::format("invalid device ordinal {}: Fumo is running on the CPU, which counts as device 0", ordinal));
    }
  }
  if (ordinal != 0) start_threads_on_first_device();
  current_device = static_cast<DeviceId>(ordinal);
  return Qnil;
}

VALUE compute_results(VALUE /*devices*/) {
  evaluate_results();
  return Qnil;
}

VALUE usage_of_pool(VALUE /*devices*/) {
  const auto [used_bytes, free_bytes, free_blocks] = [] {
    const Lock lock;
    return pool_usage(kernel_place());
  }();
  return rb_ary_new_from_args(3, SIZET2NUM(used_bytes), SIZET2NUM(free_bytes), SIZET2NUM(free_blocks));
}

VALUE free_pooled_blocks(VALUE /*devices*/) {
  const Lock lock;
  empty_pools();
  // Memory that is released in stream order returns to the driver at a wait.
  backend().synchronize();
  return Qnil;
}

VALUE is_pooling(VALUE /*devices*/) {
  const Lock lock;
  return settings().memory_pool ? Qtrue : Qfalse;
}

VALUE exchange_pooling(VALUE /*devices*/, VALUE wanted) {
  const Lock lock;
  return std::exchange(settings().memory_pool, RTEST(wanted)) ? Qtrue : Qfalse;
}

/// The strides with which a kernel gets the array, a number that stands for its storage, and its offset in that.
VALUE lent_layout(VALUE /*devices*/, VALUE object) {
  const Array array = array_of(object);
  const VALUE storage = ULL2NUM(reinterpret_cast<std::uintptr_t>(array.storage.get()));
  return rb_ary_new_from_args(3, to_ruby(lent_strides(array)), storage, array.indexed() ? Qnil : LL2NUM(array.offset));
}

}  // namespace

void define_devices(VALUE fumo) {
  const VALUE native = rb_define_module_under(fumo, "Native");
  const VALUE devices = rb_define_module_under(native, "Devices");
  define_singleton(devices, "current", method<selected_device>());
  define_singleton(devices, "select", method<select_device>());
  define_singleton(devices, "compute_results", method<compute_results>());
  define_singleton(devices, "pool_usage", method<usage_of_pool>());
  define_singleton(devices, "empty_pools", method<free_pooled_blocks>());
  define_singleton(devices, "pooling?", method<is_pooling>());
  define_singleton(devices, "exchange_pooling", method<exchange_pooling>());
  define_singleton(devices, "lent_layout", method<lent_layout>());
#if FUMO_WITH_CUDA
  const VALUE gpu = rb_define_module_under(native, "GPU");
  for (const auto define_part : {define_gpu_facts, define_gpu_streams, define_gpu_code}) define_part(gpu);
#endif
}

}  // namespace fumo::ruby
