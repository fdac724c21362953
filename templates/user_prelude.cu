// What a user's elementwise or reduction kernel starts with. Here and in those two, each $name stands for text that
// is put in its place. The names that are not the user's begin with an underscore.
// clang-format off
$includes

// CUDA source is compiled without the C library's headers.
#ifndef INFINITY
#define INFINITY __int_as_float(0x7f800000)
#endif
#ifndef NAN
#define NAN __int_as_float(0x7fc00000)
#endif

template <class _Type>
using _Same = _Type;

// 32-bit where all positions fit, since 64-bit division is slow.
using _Index = $index;
using _Count = unsigned $index;

// Some axes of the broadcast shape, with each array's strides along them.
template <int _Rank, int _Arrays>
struct _Axes {
  long long extents[_Rank];
  long long strides[_Arrays][_Rank];

  // The offset in an array of the point that has this row-major number.
  __device__ __forceinline__ _Index offset(int array, _Count point) const {
    _Index sum = 0;
#pragma unroll
    for (int axis = _Rank - 1; axis > 0; --axis) {
      sum += _Index(point % _Count(extents[axis])) * _Index(strides[array][axis]);
      point /= _Count(extents[axis]);
    }
    return sum + _Index(point) * _Index(strides[array][0]);
  }
};

$types
$preamble
