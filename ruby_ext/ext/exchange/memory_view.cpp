// Ruby's MemoryView. An export shares the array's memory where the consumer can take its layout; an import copies.
#include <format>
#include <memory>
#include <string_view>

#include "engine/exchange.hpp"
#include "ruby_ext/ext/exchange/exchange.hpp"
#include "ruby_ext/ext/handle.hpp"
#include "ruby_ext/ext/numbers.hpp"

// Needs ruby.h before it, as boundary.hpp includes that.
#include <ruby/memory_view.h>

namespace fumo::ruby {
namespace {

static_assert(std::is_same_v<ssize_t, std::int64_t>, "a view points into Dims");

/// In the letters of Array#pack, which has none for half precision.
constexpr std::array<std::pair<DType, const char*>, 13> kItemFormats{{
    {DType::UInt8, "C"},
    {DType::Bit, "C"},
    {DType::Int8, "c"},
    {DType::Int16, "s"},
    {DType::Int32, "l"},
    {DType::Int64, "q"},
    {DType::UInt16, "S"},
    {DType::UInt32, "L"},
    {DType::UInt64, "Q"},
    {DType::SFloat, "f"},
    {DType::DFloat, "d"},
    {DType::SComplex, "ff"},
    {DType::DComplex, "dd"},
}};

const char* item_format(DType dtype) {
  for (const auto& [listed, format] : kItemFormats) {
    if (listed == dtype) return format;
  }
  return nullptr;
}

struct ExportedView {
  Array array;
  Dims byte_strides;
};

bool asks_for(int flags, int wanted) { return (flags & wanted) == wanted; }

Array with_axes_reversed(Array array) {
  std::ranges::reverse(array.shape);
  std::ranges::reverse(array.strides);
  return array;
}

bool consumer_takes(const Array& array, int flags) {
  const bool rows = asks_for(flags, RUBY_MEMORY_VIEW_ROW_MAJOR) || !asks_for(flags, RUBY_MEMORY_VIEW_STRIDES);
  const bool columns = asks_for(flags, RUBY_MEMORY_VIEW_COLUMN_MAJOR);
  if (!rows && !columns) return !array.indexed();
  return (rows && array.contiguous()) || (columns && with_axes_reversed(array).contiguous());
}

Array copy_for_consumer(const Array& array, int flags) {
  const bool columns = asks_for(flags, RUBY_MEMORY_VIEW_COLUMN_MAJOR);
  return columns ? with_axes_reversed(copy(with_axes_reversed(array))) : copy(array);
}

bool can_export_view(VALUE object) {
  return is_array(object) && item_format(static_cast<Handle*>(RTYPEDDATA_DATA(object))->array.dtype) != nullptr;
}

bool fill_view(VALUE object, rb_memory_view_t* view, int flags) {
  const Array array = array_of(object);
  const VALUE base = handle_of(object).base;
  const bool shares = consumer_takes(array, flags);
  // A Bit that held anything but 0 or 1 would give wrong counts.
  const bool readonly =
      !shares || array.dtype == DType::Bit || RB_OBJ_FROZEN(object) || (base != Qnil && RB_OBJ_FROZEN(base));
  if (readonly && asks_for(flags, RUBY_MEMORY_VIEW_WRITABLE)) return false;

  auto exported = std::make_unique<ExportedView>();
  exported->array = shares ? array : copy_for_consumer(array, flags);
  const Array& shown = exported->array;
  const std::int64_t item = size_of(array.dtype);
  for (const std::int64_t stride : shown.strides) exported->byte_strides.push_back(stride * item);
  // Consumers take a null pointer for a failure.
  void* first = shown.size() == 0 ? static_cast<void*>(exported.get())
                                  : static_cast<char*>(pin(shown, readonly ? Permission::Read : Permission::Write)) +
                                        shown.offset * item;
  rb_memory_view_init_as_byte_array(view, object, first, shown.size() * item, readonly);
  view->format = item_format(array.dtype);
  view->item_size = item;
  view->ndim = shown.rank();
  view->shape = shown.shape.begin();
  view->strides = exported->byte_strides.begin();
  view->private_data = exported.release();
  return true;
}

bool export_view(VALUE object, rb_memory_view_t* view, int flags) {
  try {
    return can_export_view(object) && fill_view(object, view, flags);
  } catch (...) {
    detail::note_failure();
  }
  detail::raise_failure(object);
}

bool release_view(VALUE /*object*/, rb_memory_view_t* view) {
  delete static_cast<ExportedView*>(std::exchange(view->private_data, nullptr));
  return true;
}

/// An item of a foreign view: `count` numbers of one type.
struct ViewItem {
  DType dtype = DType::UInt8;
  std::int64_t count = 0;
  bool swapped = false;
};

DType component_type(const rb_memory_view_item_component_t& component) {
  const auto among_letters = [&](std::string_view letters) { return letters.find(component.format) != letters.npos; };
  const Kind kind = among_letters("fegdEG") ? Kind::Float : (among_letters("csilqj") ? Kind::Signed : Kind::Unsigned);
  for (const auto& [dtype, format] : kItemFormats) {
    if (info(dtype).kind == kind && size_of(dtype) == static_cast<std::int64_t>(component.size)) return dtype;
  }
  fail(ErrorKind::Type, std::format("no array class holds the MemoryView format '{}'", component.format));
}

ViewItem item_of_view(rb_memory_view_t& view) {
  if (view.format == nullptr) return {.count = view.item_size};
  protect([&] {
    rb_memory_view_prepare_item_desc(&view);
    return Qnil;
  });
  ViewItem item;
  bool uniform = true;
  for (const auto& component : std::span(view.item_desc.components, view.item_desc.length)) {
    const DType dtype = component_type(component);
    const bool swapped = component.size > 1 && component.little_endian_p == 0;
    uniform = uniform && (item.count == 0 || (dtype == item.dtype && swapped == item.swapped));
    item = {dtype, item.count + static_cast<std::int64_t>(component.repeat), swapped};
  }
  if (!uniform || item.count * size_of(item.dtype) != view.item_size) {
    fail(ErrorKind::Type, std::format("the MemoryView format '{}' has padding or several types", view.format));
  }
  return item;
}

Array copy_of_view(const rb_memory_view_t& view, const ViewItem& item) {
  if (view.sub_offsets != nullptr) fail(ErrorKind::Argument, "cannot read a MemoryView of nested pointers");
  Dims shape;
  for (int axis = 0; axis < view.ndim; ++axis) {
    shape.push_back(view.shape != nullptr ? view.shape[axis] : view.byte_size / std::max<ssize_t>(view.item_size, 1));
  }
  if (item.count != 1) shape.push_back(item.count);
  checked_count(shape);
  Dims strides = row_major_strides(shape);
  for (int axis = 0; view.strides != nullptr && axis < view.ndim; ++axis) {
    if (view.strides[axis] % size_of(item.dtype) != 0) {
      fail(ErrorKind::Argument, "cannot read a MemoryView whose strides are not whole elements");
    }
    strides[axis] = view.strides[axis] / size_of(item.dtype);
  }
  Array parts = from_foreign(Place::Host, item.dtype, shape, strides, view.data);
  if (item.count != 2 || !is_float(item.dtype) || item.swapped) return parts;
  return map(Op::MakeComplex, pick(parts, parts.rank() - 1, 0), pick(parts, parts.rank() - 1, 1));
}

/// The result is marked as byte-swapped if its elements are still big-endian.
VALUE array_from_view(VALUE /*native*/, VALUE klass, VALUE source) {
  rb_memory_view_t view{};
  const VALUE found = protect([&] {
    return rb_memory_view_get(source, &view, RUBY_MEMORY_VIEW_FORMAT | RUBY_MEMORY_VIEW_STRIDES) ? Qtrue : Qfalse;
  });
  if (found == Qfalse) fail(ErrorKind::Type, class_name(source) + " does not export a MemoryView");
  const std::unique_ptr<rb_memory_view_t, bool (*)(rb_memory_view_t*)> held(&view, rb_memory_view_release);
  const ViewItem item = item_of_view(view);
  const VALUE result = wrap(namespace_of(klass), copy_of_view(view, item));
  handle_of(result).byte_swapped = item.swapped;
  return result;
}

}  // namespace

void define_memory_view_export(Namespace& space) {
  static constexpr rb_memory_view_entry_t kEntry{export_view, release_view, can_export_view};
  rb_memory_view_register(space.narray, &kEntry);
}

void define_memory_view_import(VALUE native) {
  define_singleton(native, "from_memory_view", method<array_from_view>());
}

}  // namespace fumo::ruby
