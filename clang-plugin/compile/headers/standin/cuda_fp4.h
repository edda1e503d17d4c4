// Stand-in for the storage of CUDA's 4-bit floating-point types.
#pragma once

#include <cuda_fp8.h>

struct __nv_fp4_e2m1 {
  unsigned char __x;
};
struct __nv_fp4x2_e2m1 {
  unsigned char __x;
};
struct __nv_fp4x4_e2m1 {
  unsigned short __x;
};
