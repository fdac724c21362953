// Fumo::Native: what the gem's Ruby files need beyond the public methods.
#include <charconv>
#include <cmath>
#include <cstring>

#include "ruby_ext/ext/axes.hpp"
#include "ruby_ext/ext/exchange/exchange.hpp"
#include "ruby_ext/ext/host_buffer.hpp"
#include "ruby_ext/ext/methods.hpp"
#include "ruby_ext/ext/nested.hpp"
#include "ruby_ext/ext/neural/neural.hpp"
#include "ruby_ext/ext/numbers.hpp"
#include "ruby_ext/ext/operands.hpp"

namespace fumo::ruby {
namespace {

VALUE define_named(VALUE /*native*/, VALUE name) {
  for (Namespace& space : namespaces()) {
    if (name != symbol(space.name)) continue;
    define_namespace(space);
    return space.module;
  }
  fail(ErrorKind::Argument, "the namespaces are :Numo, :Cumo and :Fumo");
}

VALUE is_view(VALUE array) { return handle_of(array).is_view() ? Qtrue : Qfalse; }
VALUE has_values(VALUE array) { return is_allocated(array_of(array)) ? Qtrue : Qfalse; }

VALUE set_byte_swapped(VALUE array, VALUE swapped) {
  handle_of(array).byte_swapped = RTEST(swapped);
  return array;
}

VALUE list_of(AxisSet axes) {
  const VALUE list = rb_ary_new();
  for (int axis = 0; axis < kMaxRank; ++axis) {
    if (has_axis(axes, axis)) rb_ary_push(list, INT2FIX(axis));
  }
  return list;
}

VALUE marked_axes(VALUE array) { return list_of(handle_of(array).marked_axes); }

VALUE reduction(VALUE array, Args args) {
  const Reduction found = parse_reduction(array, args);
  return rb_ary_new_from_args(3, list_of(found.axes), found.keep_dims ? Qtrue : Qfalse, found.nan ? Qtrue : Qfalse);
}

VALUE elements(VALUE object) {
  const Array array = array_of(object);
  return to_nested(array, {array.size()});
}

VALUE first_element(VALUE object) {
  const Array& array = array_of(object);
  return array.size() == 0 ? Qnil : to_ruby(read_element(array));
}

/// As C's `%d` and `%g` print, the latter rounding ties unlike Ruby's.
template <class T>
char* print(char* text, char* end, T value) {
  if constexpr (std::is_floating_point_v<T>) {
    return std::to_chars(text, end, static_cast<double>(value), std::chars_format::general, 6).ptr;
  } else {
    return std::to_chars(text, end, value).ptr;
  }
}

VALUE texts(VALUE object) {
  Array array = array_of(object);
  if (is_half(array.dtype)) array = cast(array, DType::SFloat);
  HostBuffer buffer(array.size() * size_of(array.dtype));
  read_all(array, buffer.data());
  const VALUE list = rb_ary_new_capa(array.size());
  with_real_type(array.dtype, [&]<class T>(T) {
    const T* next = buffer.data<T>();
    std::array<char, 64> text;
    for (std::int64_t i = array.size(); i > 0; --i) {
      char* end = print(text.data(), text.data() + 30, *next++);
      if (is_complex(array.dtype)) {
        if (!std::signbit(*next)) *end++ = '+';
        end = print(end, end + 30, *next++);
        *end++ = 'i';
      }
      rb_ary_push(list, rb_str_new(text.data(), end - text.data()));
    }
  });
  return list;
}

VALUE select_by_mask(VALUE mask, VALUE array, VALUE other) {
  const Handle& handle = handle_of(array);
  const Operand condition(mask, DType::Bit);
  const Operand otherwise(other, handle.array.dtype);
  return wrap(*handle.space, map(Op::Select, condition, handle.array, otherwise));
}

VALUE stretched(VALUE array, VALUE extents) {
  const Dims shape = to_shape({&extents, 1});
  return wrap(*handle_of(array).space, copy(broadcast(array_of(array), shape)));
}

/// Calls a method whose receiver is the first argument, so that errors have the classes of its namespace.
template <auto Function>
struct OnFirst;

template <class... Values, VALUE (*Function)(VALUE, Values...)>
struct OnFirst<Function> {
  static VALUE run(VALUE /*native*/, VALUE first, Values... values) {
    return detail::Entry<Function>::run(first, values...);
  }
};

template <auto Function>
Method on_first() {
  return method<OnFirst<Function>::run>();
}

VALUE reduction_of_first(VALUE /*native*/, Args args) {
  check_arity(args, 1, kMaxRank + 2);
  return detail::Entry<reduction>::run(static_cast<int>(args.size()) - 1, args.data() + 1, args[0]);
}

}  // namespace

void define_native(VALUE fumo) {
  const VALUE native = rb_define_module_under(fumo, "Native");
  define_singleton(native, "define", method<define_named>());
  define_singleton(native, "view?", on_first<is_view>());
  define_singleton(native, "allocated?", on_first<has_values>());
  define_singleton(native, "set_byte_swapped", on_first<set_byte_swapped>());
  define_singleton(native, "marked_axes", on_first<marked_axes>());
  define_singleton(native, "reduction", method<reduction_of_first>());
  define_singleton(native, "elements", on_first<elements>());
  define_singleton(native, "first_element", on_first<first_element>());
  define_singleton(native, "texts", on_first<texts>());
  define_singleton(native, "select", on_first<select_by_mask>());
  define_singleton(native, "broadcast", on_first<stretched>());
  define_object_loops(native);
  define_cudnn_facts(native);
  define_file_reading(native);
  define_memory_view_import(native);
  define_dlpack(native);
}

}  // namespace fumo::ruby
