// Elements straight from a file, with no String between.
#include "engine/exchange.hpp"
#include "ruby_ext/ext/exchange/exchange.hpp"
#include "ruby_ext/ext/handle.hpp"
#include "ruby_ext/ext/numbers.hpp"

namespace fumo::ruby {
namespace {

VALUE read_from_descriptor(VALUE /*native*/, VALUE klass, VALUE extents, VALUE descriptor, VALUE offset, VALUE map) {
  const auto [space, dtype] = array_class(klass);
  const Dims shape = to_shape({&extents, 1});
  return wrap(*space, from_file(dtype, shape, to_int32(descriptor), to_int64(offset), RTEST(map)));
}

}  // namespace

void define_file_reading(VALUE native) { define_singleton(native, "read_file", method<read_from_descriptor>()); }

}  // namespace fumo::ruby
