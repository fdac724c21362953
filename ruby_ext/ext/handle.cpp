#include "ruby_ext/ext/handle.hpp"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <new>

#include "engine/graph/pooled.hpp"
#include "engine/operations.hpp"
#include "ruby_ext/ext/numbers.hpp"
#include "ruby_ext/ext/scalar.hpp"

namespace fumo::ruby {
namespace {

/// Handles are made and freed without the engine's lock.
class HandlePool {
 public:
  void* take() {
    const std::lock_guard guard(*this);
    return records_.take();
  }

  void give(void* memory) {
    const std::lock_guard guard(*this);
    records_.give(memory);
  }

  // Only Ractors can contend, and for a few instructions.
  void lock() {
    while (busy_.test_and_set(std::memory_order_acquire)) {
    }
  }
  void unlock() { busy_.clear(std::memory_order_release); }

 private:
  RecordPool<Handle> records_;
  std::atomic_flag busy_;
};

HandlePool pool;

Handle& raw_handle(VALUE object) { return *static_cast<Handle*>(RTYPEDDATA_DATA(object)); }

/// Leaves the elements out: the engine keeps its own budget, and Ruby's would collect at every large array.
std::size_t handle_size(const void* /*handle*/) { return sizeof(Handle); }

bool takes_result(VALUE operand, const Array& result) {
  if (!is_array(operand)) return false;
  const Handle& handle = raw_handle(operand);
  return handle.inplace && handle.array.dtype == result.dtype && handle.array.shape == result.shape;
}

}  // namespace

const rb_data_type_t kArrayType{
    .wrap_struct_name = "Fumo::NArray",
    .function =
        {.dmark = mark_handle, .dfree = free_handle, .dsize = handle_size, .dcompact = move_handle, .reserved{}},
    .parent = nullptr,
    .data = nullptr,
    .flags = RUBY_TYPED_FREE_IMMEDIATELY | RUBY_TYPED_WB_PROTECTED | RUBY_TYPED_FROZEN_SHAREABLE,
};

void* Handle::operator new(std::size_t /*bytes*/) { return pool.take(); }
void Handle::operator delete(void* memory) noexcept { pool.give(memory); }

[[gnu::flatten]] void free_handle(void* handle) noexcept {
  if (Facade* facade = static_cast<Handle*>(handle)->facade) free_facade(facade);
  delete static_cast<Handle*>(handle);
}

void mark_handle(void* handle) { rb_gc_mark_movable(static_cast<Handle*>(handle)->base); }

void move_handle(void* handle) {
  VALUE& base = static_cast<Handle*>(handle)->base;
  base = rb_gc_location(base);
}

Handle& checked_handle(VALUE object) {
  if (!is_array(object)) fail(ErrorKind::Type, "wrong argument type " + class_name(object) + " (expected NArray)");
  Handle& handle = raw_handle(object);
  if (!handle.array.storage) handle.array = unallocated(handle.array.dtype, {0});
  return handle;
}

Handle& owner_of(VALUE object) {
  Handle& handle = handle_of(object);
  return handle.is_view() ? raw_handle(handle.base) : handle;
}

void check_writable(VALUE object, const Array& target) {
  const Handle& handle = handle_of(object);
  const VALUE base = handle.is_view() ? handle.base : object;
  if (RB_OBJ_FROZEN_RAW(object) != 0 || RB_OBJ_FROZEN_RAW(base) != 0) {
    fail(ErrorKind::Runtime, "cannot write to frozen NArray.");
  }
  Handle& owner = raw_handle(base);
  if (owner.array.storage.get() != target.storage.get()) {
    fail(ErrorKind::Runtime, "cannot write to a view of an NArray that has since been initialized again");
  }
  ++owner.writes;
}

const Array& writable(VALUE object) {
  const Array& array = array_of(object);
  check_writable(object, array);
  owner_of(object).lazy_elements = 0;
  return array;
}

[[gnu::flatten]] VALUE wrap_as(VALUE klass, Namespace& space, Array&& array) {
  return rb_data_typed_object_wrap(klass, new Handle(space, [&] { return std::move(array); }), &kArrayType);
}

VALUE wrap(Namespace& space, Array&& array) { return wrap_as(space.class_of(array.dtype), space, std::move(array)); }

VALUE wrap_view(VALUE parent, Array&& view) {
  const Handle& from = raw_handle(parent);
  const bool same_index = view.index.get() == from.array.index.get();
  const VALUE object = wrap_as(rb_obj_class(parent), *from.space, std::move(view));
  Handle& handle = raw_handle(object);
  handle.byte_swapped = from.byte_swapped;
  handle.lazy_offset = from.lazy_offset && same_index;
  RB_OBJ_WRITE(object, &handle.base, from.is_view() ? from.base : parent);
  return object;
}

VALUE wrap_result(Namespace& space, Array&& array) {
  const ZeroDim form = space.zero_dim();
  if (array.rank() > 0 || form == ZeroDim::Array) return wrap(space, std::move(array));
  return form == ZeroDim::Number ? to_ruby(read_element(array)) : make_scalar(std::move(array));
}

VALUE deliver(Namespace& space, Array&& result, std::initializer_list<VALUE> operands) {
  for (const VALUE operand : operands) {
    if (!takes_result(operand, result)) continue;
    assign_result(writable(operand), std::move(result));
    return operand;
  }
  return wrap(space, std::move(result));
}

Updating::Updating(std::initializer_list<VALUE> operands) {
  const auto is_marked = [](VALUE operand) { return is_array(operand) && raw_handle(operand).inplace; };
  const auto is_plain = [](VALUE operand) {
    return is_array(operand) || RB_INTEGER_TYPE_P(operand) || RB_FLOAT_TYPE_P(operand) || operand == Qnil;
  };
  if (std::ranges::any_of(operands, is_marked) && std::ranges::all_of(operands, is_plain)) operation_.emplace();
}

VALUE allocate_array(VALUE klass) {
  const ArrayClass found = find_array_class(klass);
  // A copy of a dtype's class has its allocator without being its subclass.
  if (found.space == nullptr) rb_raise(rb_eTypeError, "allocator undefined for %" PRIsVALUE, klass);
  const VALUE object = wrap_as(klass, *found.space, Array{});
  raw_handle(object).array.dtype = found.dtype;
  return object;
}

}  // namespace fumo::ruby
