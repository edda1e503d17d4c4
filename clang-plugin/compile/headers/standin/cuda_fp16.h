// Stand-in for CUDA's half-precision types.
#pragma once
#define __CUDA_FP16_H__

#include <lanelint/float16.h>

LANELINT_F16_TYPES(__half, __half2, _Float16)
LANELINT_F16_CONVERSIONS(__half, __half2, half)
LANELINT_F16_ARITHMETIC(__half, __half2)
LANELINT_F16_DEVICE(__half, unsigned short, _Float16)
LANELINT_F16_DEVICE(__half2, unsigned, float)
#ifndef __CUDA_NO_HALF_OPERATORS__
LANELINT_F16_OPERATORS(__half, , __h)
#endif
#ifndef __CUDA_NO_HALF2_OPERATORS__
LANELINT_F16_OPERATORS(__half2, 2, __hb)
#endif

typedef __half half;
typedef __half2 half2;
