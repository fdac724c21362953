// The toolkit's __nv_bfloat16, as far as the tests' own kernels use it, for the host compiler.
#pragma once

struct __nv_bfloat16 {
  __nv_bfloat16() = default;
  __nv_bfloat16(float value) : bits((__float_as_uint(value) + 0x7fff + (__float_as_uint(value) >> 16 & 1)) >> 16) {}
  operator float() const { return __uint_as_float(bits << 16); }

  unsigned short bits;
};
