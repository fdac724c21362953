/* Numo's C API on Fumo. It is compatible in source only, so an extension is built again to use it. */
#ifndef NARRAY_H
#define NARRAY_H

#include <inttypes.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>

#include "fumo_abi.h"
#include "template.h"

/* For an extension that has to tell the two apart. */
#define NARRAY_FUMO 1

#define NARRAY_VERSION "0.11.2"
#define NARRAY_VERSION_MAJOR 0
#define NARRAY_VERSION_MINOR 11
#define NARRAY_VERSION_PATCH 2
#define NARRAY_VERSION_CODE 1102

/* Classes */
#define rb_mNumo fumo_mNumo
#define mNumo fumo_mNumo
#define cNArray fumo_cNArray
#define numo_cNArray fumo_cNArray
#define numo_cRObject fumo_cRObject
#define numo_cBit fumo_cBit
#define numo_cInt8 fumo_cInt8
#define numo_cInt16 fumo_cInt16
#define numo_cInt32 fumo_cInt32
#define numo_cInt64 fumo_cInt64
#define numo_cUInt8 fumo_cUInt8
#define numo_cUInt16 fumo_cUInt16
#define numo_cUInt32 fumo_cUInt32
#define numo_cUInt64 fumo_cUInt64
#define numo_cSFloat fumo_cSFloat
#define numo_cDFloat fumo_cDFloat
#define numo_cSComplex fumo_cSComplex
#define numo_cDComplex fumo_cDComplex
#define nary_eCastError fumo_eCastError
#define nary_eDimensionError fumo_eDimensionError
#define nary_eOperationError fumo_eOperationError
#define nary_eShapeError fumo_eShapeError
#define nary_eValueError fumo_eValueError

/* Elements */
typedef struct {
  float dat[2];
} scomplex;
typedef struct {
  double dat[2];
} dcomplex;
typedef int fortran_integer;
#define REAL(number) ((number).dat[0])
#define IMAG(number) ((number).dat[1])
#define NUM2INT32 NUM2INT
#define NUM2UINT32 NUM2UINT
#define NUM2INT64 NUM2LL
#define NUM2UINT64 NUM2ULL
#define INT322NUM INT2NUM
#define UINT322NUM UINT2NUM
#define INT642NUM LL2NUM
#define UINT642NUM ULL2NUM
#define SZF "z"
#ifndef TRUE
#define TRUE 1
#endif
#ifndef FALSE
#define FALSE 0
#endif

/* Shapes */
#define NA_MAX_DIMENSION 62
#define IsNArray(object) RTEST(rb_obj_is_kind_of(object, fumo_cNArray))
#define NA_IsNArray IsNArray
#define NA_IsArray(object) (RB_TYPE_P(object, T_ARRAY) || IsNArray(object))
#define na_get_narray_t fumo_get_narray
#define GetNArray(object, narray) ((narray) = fumo_get_narray(object))
#define NA_NDIM(narray) ((narray)->ndim)
#define NA_TYPE(narray) ((narray)->type)
#define NA_SIZE(narray) ((narray)->size)
#define NA_SHAPE(narray) ((narray)->shape)
#define RNARRAY fumo_get_narray
#define RNARRAY_NDIM(object) NA_NDIM(RNARRAY(object))
#define RNARRAY_TYPE(object) NA_TYPE(RNARRAY(object))
#define RNARRAY_SIZE(object) NA_SIZE(RNARRAY(object))
#define RNARRAY_SHAPE(object) NA_SHAPE(RNARRAY(object))

/* Functions, most of which have two names */
#define nary_new fumo_new
#define rb_narray_new fumo_new
#define nary_s_new_like fumo_new_like
#define na_s_new_like fumo_new_like
#define nary_dup fumo_dup
#define na_copy fumo_dup
#define nary_store fumo_store
#define na_store fumo_store
#define numo_na_upcast fumo_upcast
#define na_upcast fumo_upcast
#define nary_check_contiguous fumo_check_contiguous
#define na_check_contiguous fumo_check_contiguous
#define nary_element_stride fumo_element_stride
#define na_get_elmsz fumo_element_stride
#define nary_get_pointer_for_read fumo_get_pointer_for_read
#define na_get_pointer_for_read fumo_get_pointer_for_read
#define nary_get_pointer_for_write fumo_get_pointer_for_write
#define na_get_pointer_for_write fumo_get_pointer_for_write
#define nary_get_pointer_for_read_write fumo_get_pointer_for_read_write
#define na_get_pointer_for_read_write fumo_get_pointer_for_read_write
#define nary_get_offset fumo_get_offset
#define na_get_offset fumo_get_offset
#define nary_get_pointer fumo_get_pointer_for_write
#define na_get_pointer fumo_get_pointer_for_write

/* Loops */
#define na_ndloop fumo_ndloop
#define na_ndloop2 fumo_ndloop2
#define na_ndloop3 fumo_ndloop3
#define na_ndloop4 fumo_ndloop4
#define sym_init fumo_sym_init
#define sym_option fumo_sym_option
#define OVERWRITE Qtrue
#define NO_LOOP 0
#define STRIDE_LOOP_NIP (NDF_HAS_LOOP | NDF_STRIDE_LOOP)
#define STRIDE_LOOP (STRIDE_LOOP_NIP | NDF_INPLACE)
#define FULL_LOOP_NIP (STRIDE_LOOP_NIP | NDF_INDEX_LOOP)
#define FULL_LOOP (FULL_LOOP_NIP | NDF_INPLACE)
#define NDF_TEST(function, flags) ((function)->flag & (flags))
#define NDF_SET(function, flags) ((function)->flag |= (flags))

#endif
