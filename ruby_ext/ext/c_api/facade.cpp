// The struct through which C extensions read an array's shape.
#include "ruby_ext/ext/c_api/entry.hpp"

namespace fumo::ruby {

struct Facade {
  narray_t narray{};
  Dims shape;
};

void free_facade(Facade* facade) noexcept { delete facade; }

namespace {

narray_t* facade_of(VALUE object) {
  Handle& handle = shape_holder(object);
  if (handle.facade == nullptr) handle.facade = new Facade;
  Facade& facade = *handle.facade;
  // A caller may still hold the address of the extents.
  if (!(facade.shape == handle.array.shape)) facade.shape = handle.array.shape;
  facade.narray = {static_cast<unsigned char>(facade.shape.size()),
                   static_cast<unsigned char>(handle.is_view() ? NARRAY_VIEW_T : NARRAY_DATA_T),
                   static_cast<std::size_t>(handle.array.size()), reinterpret_cast<std::size_t*>(facade.shape.begin())};
  return &facade.narray;
}

}  // namespace
}  // namespace fumo::ruby

narray_t* fumo_get_narray(VALUE array) {
  return fumo::ruby::called_from_c([&] { return fumo::ruby::facade_of(array); });
}
