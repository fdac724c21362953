// Streams, events and pinned memory. fumo/cuda/without_gpu.rb has the same methods for the CPU.
#include <algorithm>

#include "ruby_ext/ext/cuda/support.hpp"
#include "ruby_ext/ext/handle.hpp"
#include "runtime/cuda/user/pinned_memory.hpp"

namespace fumo::ruby {
namespace {

HandleTable<cuda::Stream> user_streams("a stream");
HandleTable<cuda::Event> user_events("an event");
HandleTable<cuda::PinnedMemory> pinned_buffers("a pinned buffer");

cuda::Device& this_device() { return cuda::gpus().current(); }

template <auto& Table>
VALUE release_from(VALUE /*gpu*/, VALUE handle) {
  const Lock lock;
  return Table.release(handle);
}

VALUE wait_for_all_streams(VALUE /*gpu*/) {
  const Lock lock;
  cuda::synchronize_all_streams(this_device().context());
  return Qnil;
}

VALUE create_stream(VALUE /*gpu*/, VALUE flags) {
  const unsigned bits = to_unsigned(flags);
  const Lock lock;
  return user_streams.add(std::make_shared<cuda::Stream>(this_device(), bits));
}

VALUE check_stream(VALUE /*gpu*/, VALUE stream) {
  const Lock lock;
  stream_of(stream, this_device());
  return Qnil;
}

VALUE wait_for_stream(VALUE /*gpu*/, VALUE stream) {
  const Lock lock;
  stream_of(stream, this_device())->synchronize();
  return Qnil;
}

VALUE is_stream_done(VALUE /*gpu*/, VALUE stream) {
  const Lock lock;
  return stream_of(stream, this_device())->done() ? Qtrue : Qfalse;
}

VALUE order_after_event(VALUE /*gpu*/, VALUE stream, VALUE event) {
  const Lock lock;
  stream_of(stream, this_device())->wait_for(*user_events.at(event));
  return Qnil;
}

VALUE create_event(VALUE /*gpu*/, VALUE flags) {
  const unsigned bits = to_unsigned(flags);
  const Lock lock;
  return user_events.add(std::make_shared<cuda::Event>(this_device().context(), bits));
}

VALUE record_event(VALUE /*gpu*/, VALUE event, VALUE stream) {
  const Lock lock;
  const auto recorded = user_events.at(event);
  stream_of(stream, cuda::gpus().at(recorded->context().properties().id))->record(*recorded);
  return Qnil;
}

VALUE wait_for_event(VALUE /*gpu*/, VALUE event) {
  const Lock lock;
  user_events.at(event)->synchronize();
  return Qnil;
}

VALUE is_event_done(VALUE /*gpu*/, VALUE event) {
  const Lock lock;
  return user_events.at(event)->done() ? Qtrue : Qfalse;
}

VALUE seconds_between(VALUE /*gpu*/, VALUE start, VALUE stop) {
  const Lock lock;
  return DBL2NUM(user_events.at(stop)->seconds_since(*user_events.at(start)));
}

// The Ruby side checks sizes and ranges for both back ends, so here they are only asserted.

VALUE create_pinned(VALUE /*gpu*/, VALUE size, VALUE flags) {
  const auto bytes = static_cast<std::size_t>(to_int64(size));
  const unsigned bits = to_unsigned(flags);
  const Lock lock;
  return pinned_buffers.add(std::make_shared<cuda::PinnedMemory>(this_device().context(), bytes, bits));
}

std::span<char> part_of(cuda::PinnedMemory& buffer, std::size_t offset, std::size_t length) {
  const auto all = buffer.bytes();
  check(offset <= all.size() && length <= all.size() - offset, "a range lies within its pinned buffer");
  return all.subspan(offset, length);
}

VALUE read_pinned(VALUE /*gpu*/, VALUE handle, VALUE offset, VALUE length) {
  const std::int64_t start = to_int64(offset);
  const std::int64_t count = to_int64(length);
  const VALUE string = protect([&] { return rb_str_new(nullptr, count); });
  const Lock lock;
  const auto buffer = pinned_buffers.at(handle);
  std::ranges::copy(part_of(*buffer, start, count), RSTRING_PTR(string));
  return string;
}

VALUE write_pinned(VALUE /*gpu*/, VALUE handle, VALUE offset, VALUE string) {
  const std::int64_t start = to_int64(offset);
  // Another thread may change the original during the wait.
  VALUE bytes = protect([&] { return rb_str_new_frozen(rb_str_to_str(string)); });
  const Lock lock;
  const auto buffer = pinned_buffers.at(handle);
  const auto part = part_of(*buffer, start, RSTRING_LEN(bytes));
  std::copy_n(RSTRING_PTR(bytes), part.size(), part.data());
  RB_GC_GUARD(bytes);
  return Qnil;
}

template <bool ToArray>
VALUE copy_pinned(VALUE /*gpu*/, VALUE handle, VALUE object, VALUE stream) {
  const Array array = ToArray ? writable(object) : array_of(object);
  const Lock lock;
  const auto copy = ToArray ? &cuda::PinnedMemory::copy_to : &cuda::PinnedMemory::copy_from;
  std::invoke(copy, pinned_buffers.at(handle), array, *stream_of(stream, this_device()));
  return Qnil;
}

}  // namespace

std::shared_ptr<cuda::Stream> stream_of(VALUE handle, cuda::Device& device) {
  return handle == INT2FIX(0) ? std::make_shared<cuda::Stream>(device) : user_streams.at(handle);
}

void define_gpu_streams(VALUE gpu) {
  define_singleton(gpu, "wait_for_all_streams", method<wait_for_all_streams>());
  define_singleton(gpu, "create_stream", method<create_stream>());
  define_singleton(gpu, "release_stream", method<release_from<user_streams>>());
  define_singleton(gpu, "check_stream", method<check_stream>());
  define_singleton(gpu, "wait_for_stream", method<wait_for_stream>());
  define_singleton(gpu, "stream_done?", method<is_stream_done>());
  define_singleton(gpu, "order_after_event", method<order_after_event>());
  define_singleton(gpu, "create_event", method<create_event>());
  define_singleton(gpu, "release_event", method<release_from<user_events>>());
  define_singleton(gpu, "record_event", method<record_event>());
  define_singleton(gpu, "wait_for_event", method<wait_for_event>());
  define_singleton(gpu, "event_done?", method<is_event_done>());
  define_singleton(gpu, "seconds_between", method<seconds_between>());
  define_singleton(gpu, "create_pinned", method<create_pinned>());
  define_singleton(gpu, "release_pinned", method<release_from<pinned_buffers>>());
  define_singleton(gpu, "read_pinned", method<read_pinned>());
  define_singleton(gpu, "write_pinned", method<write_pinned>());
  define_singleton(gpu, "copy_to_array", method<copy_pinned<true>>());
  define_singleton(gpu, "copy_from_array", method<copy_pinned<false>>());
}

}  // namespace fumo::ruby
