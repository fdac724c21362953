// The classes and symbols that C extensions know by name.
#include "ruby_ext/ext/c_api/entry.hpp"
#include "ruby_ext/ext/methods.hpp"

// NOLINTBEGIN(readability-identifier-naming): the names follow Numo's.
VALUE fumo_mNumo, fumo_cNArray, fumo_cRObject, fumo_cBit;
VALUE fumo_cInt8, fumo_cInt16, fumo_cInt32, fumo_cInt64;
VALUE fumo_cUInt8, fumo_cUInt16, fumo_cUInt32, fumo_cUInt64;
VALUE fumo_cSFloat, fumo_cDFloat, fumo_cSComplex, fumo_cDComplex;
VALUE fumo_eCastError, fumo_eDimensionError, fumo_eOperationError, fumo_eShapeError, fumo_eValueError;
VALUE fumo_sym_init, fumo_sym_option;
// NOLINTEND(readability-identifier-naming)

namespace fumo::ruby {
namespace {

void export_constants(VALUE owner, std::initializer_list<std::pair<VALUE*, const char*>> constants) {
  for (const auto& [global, name] : constants) {
    *global = rb_const_get(owner, rb_intern(name));
    rb_gc_register_mark_object(*global);
  }
}

}  // namespace

void define_c_api(Namespace& space) {
  if (space.follows_cumo) return;
  fumo_mNumo = space.module;
  export_constants(space.module, {{&fumo_cNArray, "NArray"},
                                  {&fumo_cRObject, "RObject"},
                                  {&fumo_cBit, "Bit"},
                                  {&fumo_cInt8, "Int8"},
                                  {&fumo_cInt16, "Int16"},
                                  {&fumo_cInt32, "Int32"},
                                  {&fumo_cInt64, "Int64"},
                                  {&fumo_cUInt8, "UInt8"},
                                  {&fumo_cUInt16, "UInt16"},
                                  {&fumo_cUInt32, "UInt32"},
                                  {&fumo_cUInt64, "UInt64"},
                                  {&fumo_cSFloat, "SFloat"},
                                  {&fumo_cDFloat, "DFloat"},
                                  {&fumo_cSComplex, "SComplex"},
                                  {&fumo_cDComplex, "DComplex"}});
  export_constants(space.narray, {{&fumo_eCastError, "CastError"},
                                  {&fumo_eDimensionError, "DimensionError"},
                                  {&fumo_eOperationError, "OperationError"},
                                  {&fumo_eShapeError, "ShapeError"},
                                  {&fumo_eValueError, "ValueError"}});
  fumo_sym_init = symbol("init");
  fumo_sym_option = symbol("option");
}

}  // namespace fumo::ruby
