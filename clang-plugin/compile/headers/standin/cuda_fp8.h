// Stand-in for CUDA's 8-bit floating-point types. The layout is exact; the rounding is not.
#pragma once

#include <cuda_bf16.h>

typedef unsigned char __nv_fp8_storage_t;
typedef unsigned short __nv_fp8x2_storage_t;
typedef unsigned __nv_fp8x4_storage_t;
enum __nv_saturation_t { __NV_NOSAT, __NV_SATFINITE };
enum __nv_fp8_interpretation_t { __NV_E4M3, __NV_E5M2 };

// E5M2 is the upper byte of a half. E4M3 has one exponent bit less, which scales it by 256.
LANELINT_BOTH __nv_fp8_storage_t __nv_cvt_float_to_fp8(float v, __nv_saturation_t,
                                                       __nv_fp8_interpretation_t format) {
  const unsigned bits = __half(format == __NV_E5M2 ? v : v / 256).__x;
  return format == __NV_E5M2 ? bits >> 8 : (bits >> 8 & 0x80) | (bits >> 7 & 0x7f);
}
LANELINT_BOTH __half_raw __nv_cvt_fp8_to_halfraw(__nv_fp8_storage_t v,
                                                 __nv_fp8_interpretation_t format) {
  if (format == __NV_E5M2)
    return __ushort_as_half(v << 8);
  return __half(256 * float(__ushort_as_half((v & 0x80) << 8 | (v & 0x7f) << 7)));
}

#define LANELINT_FP8(name, format)                                                                 \
  struct __nv_fp8_##name {                                                                         \
    __nv_fp8_storage_t __x;                                                                        \
    __nv_fp8_##name() = default;                                                                   \
    LANELINT_BOTH explicit __nv_fp8_##name(float v)                                                \
        : __x(__nv_cvt_float_to_fp8(v, __NV_SATFINITE, format)) {}                                 \
    LANELINT_BOTH explicit operator __half() const {                                               \
      return __nv_cvt_fp8_to_halfraw(__x, format);                                                 \
    }                                                                                              \
    LANELINT_BOTH explicit operator float() const { return operator __half(); }                    \
  };                                                                                               \
  struct __nv_fp8x2_##name {                                                                       \
    __nv_fp8x2_storage_t __x;                                                                      \
  };                                                                                               \
  struct __nv_fp8x4_##name {                                                                       \
    __nv_fp8x4_storage_t __x;                                                                      \
  };
LANELINT_FP8(e4m3, __NV_E4M3)
LANELINT_FP8(e5m2, __NV_E5M2)
#undef LANELINT_FP8

LANELINT_BOTH __nv_bfloat16_raw __nv_cvt_e8m0_to_bf16raw(__nv_fp8_storage_t v) {
  return {(unsigned short)(v << 7)};
}
