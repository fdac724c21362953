// The Ruby object around an array.
#pragma once

#include <optional>

#include "engine/array.hpp"
#include "engine/collection.hpp"
#include "ruby_ext/ext/namespace.hpp"

namespace fumo::ruby {

/// What C extensions see of an array (c_api/facade.cpp).
struct Facade;
void free_facade(Facade* facade) noexcept;

struct Handle {
  /// The array is made where it will stay.
  template <class Make>
  Handle(Namespace& owner, const Make& make) : array(make()), space(&owner) {}

  // From a pool, because one is made and freed for every operation.
  static void* operator new(std::size_t bytes);
  static void operator delete(void* memory) noexcept;

  Array array;
  Namespace* space;
  VALUE base = Qnil;               ///< For a view, the object that owns the storage.
  Facade* facade = nullptr;        ///< Owned, and made at a C extension's first look.
  AxisSet marked_axes = 0;         ///< Those subscripted with :sum or :reduce.
  std::uint32_t writes = 0;        ///< To an owner's storage, so that a walk can tell when its copy is stale.
  std::uint8_t lazy_elements = 0;  ///< Handed out as Scalars since the last write to a whole array or view.
  bool inplace = false;
  bool byte_swapped = false;
  bool lazy_offset = false;  ///< Indexed only because a subscript was a Scalar not yet computed.

  [[nodiscard]] bool is_view() const { return base != Qnil; }
  /// Whether the elements are neighbours in the storage, in row-major order.
  [[nodiscard]] bool lies_in_a_run() const {
    return (!array.indexed() || lazy_offset) && is_row_major(array.shape, array.strides);
  }
};

extern const rb_data_type_t kArrayType;

inline bool has_data_type(VALUE object, const rb_data_type_t& type) {
  return !RB_SPECIAL_CONST_P(object) && RB_BUILTIN_TYPE(object) == RUBY_T_DATA && RTYPEDDATA_P(object) &&
         RTYPEDDATA_TYPE(object) == &type;
}

/// True of every array but an RObject, in any namespace.
inline bool is_array(VALUE object) { return has_data_type(object, kArrayType); }

/// Raises for what is no array, and makes an empty one of what was allocated but never initialised.
Handle& checked_handle(VALUE object);

/// Valid while `object` lives. Ruby code (`to_int`, a block) may give it another shape, so convert arguments
/// before looking at it.
[[gnu::always_inline]] inline Handle& handle_of(VALUE object) {
  if (is_array(object)) [[likely]] {
    auto& handle = *static_cast<Handle*>(RTYPEDDATA_DATA(object));
    if (handle.array.storage) [[likely]]
      return handle;
  }
  return checked_handle(object);
}
inline const Array& array_of(VALUE object) { return handle_of(object).array; }
/// That of the object that owns the storage.
Handle& owner_of(VALUE object);
/// The array to write to. Raises if it or its base is frozen, or its base was initialised again.
const Array& writable(VALUE object);
/// The same before a write to `target`, a view that was taken of `object`.
void check_writable(VALUE object, const Array& target);

/// An object that owns `array`, which no other object may be a view of.
VALUE wrap(Namespace& space, Array&& array);
VALUE wrap_as(VALUE klass, Namespace& space, Array&& array);
/// As `wrap(space, make())`, but the array is made where it will stay.
template <class Make>
VALUE wrap_made(Namespace& space, const Make& make) {
  auto* handle = new Handle(space, make);
  return rb_data_typed_object_wrap(space.class_of(handle->array.dtype), handle, &kArrayType);
}
/// A view, of the class of `parent`, onto the storage of `parent`.
VALUE wrap_view(VALUE parent, Array&& view);
/// As `wrap`, but a zero-dimensional array becomes what the namespace gives for one.
VALUE wrap_result(Namespace& space, Array&& array);
/// Writes `result` to the first of `operands` that is marked in place and has its dtype and shape, and returns
/// that one. With none, it is `wrap`.
VALUE deliver(Namespace& space, Array&& result, std::initializer_list<VALUE> operands);

/// Lives from a method's first read of its operands until `deliver`. If one is marked in place it holds the lock, so
/// that no other thread's write is lost between the two. It cannot if converting an operand may run Ruby code.
class Updating {
 public:
  explicit Updating(std::initializer_list<VALUE> operands);

 private:
  std::optional<Operation> operation_;
};

/// The allocator of the dtypes' classes.
VALUE allocate_array(VALUE klass);

void free_handle(void* handle) noexcept;
void mark_handle(void* handle);
void move_handle(void* handle);

}  // namespace fumo::ruby
