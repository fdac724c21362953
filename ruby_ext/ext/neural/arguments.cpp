#include "ruby_ext/ext/neural/arguments.hpp"

#include <format>

#include "ruby_ext/ext/numbers.hpp"

namespace fumo::ruby {

Array array_argument(VALUE self, const char* name, VALUE value, DType dtype) {
  if (!is_array(value) || array_of(value).dtype != dtype) {
    fail(ErrorKind::Type, std::format("{} must be {}::{}, not {}", name, handle_of(self).space->name, info(dtype).name,
                                      class_name(value)));
  }
  return array_of(value);
}

void require_shape(const char* name, const Array& array, const Dims& shape) {
  if (array.shape == shape) return;
  fail(ErrorKind::Shape,
       std::format("{} mismatch: {} has the shape {}, not {}", array.rank() == shape.size() ? "size" : "dimension",
                   name, to_string(array.shape), to_string(shape)));
}

void require_size(const char* name, const Array& array, std::int64_t size) {
  if (array.size() == size) return;
  fail(ErrorKind::Shape, std::format("size mismatch: {} != {}, for {}", array.size(), size, name));
}

Dims integer_list(const char* name, VALUE list, int rank) {
  if (!RB_TYPE_P(list, T_ARRAY)) {
    fail(ErrorKind::Type, std::format("wrong argument type {} for {} (expected Array)", class_name(list), name));
  }
  if (RARRAY_LEN(list) != rank) {
    fail(ErrorKind::Shape,
         std::format("dimension mismatch: {} != {}, for the length of {}", RARRAY_LEN(list), rank, name));
  }
  Dims values;
  for (int i = 0; i < rank; ++i) values.push_back(to_int32(rb_ary_entry(list, i)));
  return values;
}

Dims per_axis(const char* name, VALUE value, const Dims& usual) {
  if (value == Qnil) return usual;
  return RB_INTEGER_TYPE_P(value) ? Dims(usual.size(), to_int32(value)) : integer_list(name, value, usual.size());
}

Output::Output(VALUE self, const char* name, VALUE given, Array result)
    : space_(*handle_of(self).space), given_(given), result_(std::move(result)) {
  if (given == Qnil) return;
  require_shape(name, array_argument(self, name, given, result_.dtype), result_.shape);
  if (!handle_of(given).lies_in_a_run()) fail(ErrorKind::Shape, "output NArray must be contiguous");
  target_ = writable(given);
}

VALUE Output::deliver() {
  if (given_ == Qnil) return wrap(space_, std::move(result_));
  assign(target_, result_);
  return given_;
}

}  // namespace fumo::ruby
