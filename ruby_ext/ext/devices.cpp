#include "ruby_ext/ext/devices.hpp"

#include <algorithm>
#include <atomic>
#include <format>
#include <utility>
#include <vector>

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
    fail(ErrorKind::Backend, Library::Runtime, std::format("invalid device ordinal {}", ordinal));
  }
  {
    // Asking for its memory starts the device. If the back end starts only now, no other device does.
    const Lock lock;
    const OnDevice trial(static_cast<DeviceId>(ordinal));
    if (backend().memory() == nullptr && ordinal != 0) {
      fail(ErrorKind::Backend, Library::Runtime,
           std::format("invalid device ordinal {}: Fumo is running on the CPU, which counts as device 0", ordinal));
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

/// A String that is equal for two lists of a kernel's arguments if one plan serves both: on the same device, with the
/// same types, shapes and strides, and with the same arrays sharing a storage or a first element.
VALUE layout_key(VALUE /*devices*/, VALUE values) {
  check(RB_TYPE_P(values, T_ARRAY), "arguments are a list");
  std::vector<std::int64_t> key{current_device};
  std::vector<Array> arrays;
  for (long i = 0; i < RARRAY_LEN(values); ++i) {
    const VALUE value = rb_ary_entry(values, i);
    if (!is_array(value)) {
      key.push_back(RB_INTEGER_TYPE_P(value) ? -1 : (RB_FLOAT_TYPE_P(value) ? -2 : -3));
      continue;
    }
    const Array& array = arrays.emplace_back(array_of(value));
    const auto first_sharer = [&](bool of_start) {
      return std::ranges::find_if(arrays,
                                  [&](const Array& other) {
                                    return other.storage.get() == array.storage.get() &&
                                           (!of_start || other.offset == array.offset);
                                  }) -
             arrays.begin();
    };
    key.insert(key.end(), {array.rank(), static_cast<int>(array.dtype), handle_of(value).space - namespaces().data(),
                           array.indexed() ? 1 : 0, first_sharer(false), first_sharer(true)});
    for (const Dims& dims : {array.shape, lent_strides(array)}) key.insert(key.end(), dims.begin(), dims.end());
  }
  return rb_str_new(reinterpret_cast<const char*>(key.data()), static_cast<long>(key.size() * sizeof key[0]));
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
  define_singleton(devices, "layout_key", method<layout_key>());
#if FUMO_WITH_CUDA
  const VALUE gpu = rb_define_module_under(native, "GPU");
  for (const auto define_part : {define_gpu_facts, define_gpu_streams, define_gpu_code}) define_part(gpu);
#endif
}

}  // namespace fumo::ruby
