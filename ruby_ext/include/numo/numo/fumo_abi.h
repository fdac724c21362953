/* What Fumo's extension exports to other C extensions. Include numo/narray.h, which gives these Numo's names.
 * Each symbol has a prefix, so that the real Numo can be loaded in the same process. */
#ifndef FUMO_ABI_H
#define FUMO_ABI_H

#include <ruby.h>
#include <stddef.h>
#include <sys/types.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* An array's shape as of the latest GetNArray, to be read only. It lives as long as the array. */
typedef struct {
  unsigned char ndim;
  unsigned char type; /* NARRAY_DATA_T or NARRAY_VIEW_T */
  size_t size;
  size_t* shape;
} narray_t;

enum { NARRAY_DATA_T = 1, NARRAY_VIEW_T = 2 };

typedef struct {
  ssize_t pos;  /* Bytes from `ptr` to the first element. */
  ssize_t step; /* Bytes between elements along this axis. */
  size_t* idx;  /* Always null: operands are gathered before the loop. */
} na_loop_iter_t;

/* One operand as a loop's function sees it. `shape` and `iter` cover the axes that the function handles. */
typedef struct {
  VALUE value;
  ssize_t elmsz;
  char* ptr;
  int ndim;
  size_t* shape;
  na_loop_iter_t* iter;
} na_loop_args_t;

typedef struct {
  int narg;
  int ndim;
  size_t* n;            /* With NDF_HAS_LOOP, n[0] elements are due. */
  na_loop_args_t* args; /* The inputs, then the outputs. */
  VALUE option;
  void* opt_ptr;
  VALUE err_type; /* Setting this to an exception class ends the loop and raises. */
} na_loop_t;

typedef void (*na_iter_func_t)(na_loop_t* const);

/* `type` is a class to cast to, Qnil for any, OVERWRITE, sym_option, or sym_init with an output's number as `dim`. */
typedef struct {
  VALUE type;
  int dim;
} ndfunc_arg_in_t;

/* `type` is a class, or the number of the input whose class it shares. */
typedef struct {
  VALUE type;
  int dim;
  size_t* shape;
} ndfunc_arg_out_t;

typedef struct {
  na_iter_func_t func;
  unsigned int flag;
  int nin;
  int nout;
  ndfunc_arg_in_t* ain;
  ndfunc_arg_out_t* aout;
} ndfunc_t;

enum {
  NDF_HAS_LOOP = 1 << 0,    /* The function walks the last axis itself. */
  NDF_STRIDE_LOOP = 1 << 1, /* It minds `step`. */
  NDF_INDEX_LOOP = 1 << 2,  /* It minds `idx`. */
  NDF_KEEP_DIM = 1 << 3,    /* Concerns only reducing loops, which Fumo does not have. */
  NDF_INPLACE = 1 << 4,     /* An input that is marked in place may take the first output. */
  NDF_EXTRACT = 1 << 7      /* Outputs with no axes become Ruby numbers. */
};

/* These are set when Numo is defined. */
extern VALUE fumo_mNumo, fumo_cNArray, fumo_cRObject, fumo_cBit;
extern VALUE fumo_cInt8, fumo_cInt16, fumo_cInt32, fumo_cInt64;
extern VALUE fumo_cUInt8, fumo_cUInt16, fumo_cUInt32, fumo_cUInt64;
extern VALUE fumo_cSFloat, fumo_cDFloat, fumo_cSComplex, fumo_cDComplex;
extern VALUE fumo_eCastError, fumo_eDimensionError, fumo_eOperationError, fumo_eShapeError, fumo_eValueError;
extern VALUE fumo_sym_init, fumo_sym_option;

narray_t* fumo_get_narray(VALUE array);
VALUE fumo_new(VALUE klass, int ndim, size_t* shape);
VALUE fumo_new_like(VALUE klass, VALUE object);
VALUE fumo_dup(VALUE array);
VALUE fumo_store(VALUE array, VALUE source);
VALUE fumo_upcast(VALUE first_class, VALUE second_class);
VALUE fumo_check_contiguous(VALUE array);
unsigned int fumo_element_stride(VALUE array);

/* The start of the memory that the array owns or is a view of. A view's first element is `fumo_get_offset` bytes on. */
char* fumo_get_pointer_for_read(VALUE array);
char* fumo_get_pointer_for_write(VALUE array);
char* fumo_get_pointer_for_read_write(VALUE array);
size_t fumo_get_offset(VALUE array);

VALUE fumo_ndloop(ndfunc_t* function, int count, ...);
VALUE fumo_ndloop2(ndfunc_t* function, VALUE arguments);
VALUE fumo_ndloop3(ndfunc_t* function, void* opt_ptr, int count, ...);
VALUE fumo_ndloop4(ndfunc_t* function, void* opt_ptr, VALUE arguments);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
