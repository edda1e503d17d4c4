// Stand-in for CUDA's bfloat16 types.
#pragma once
#define __CUDA_BF16_H__

#include <cuda_fp16.h>

LANELINT_F16_TYPES(__nv_bfloat16, __nv_bfloat162, __bf16)
LANELINT_F16_CONVERSIONS(__nv_bfloat16, __nv_bfloat162, bfloat16)
LANELINT_F16_ARITHMETIC(__nv_bfloat16, __nv_bfloat162)
LANELINT_F16_DEVICE(__nv_bfloat16, unsigned short, __bf16)
LANELINT_F16_DEVICE(__nv_bfloat162, unsigned, float)
#ifndef __CUDA_NO_BFLOAT16_OPERATORS__
LANELINT_F16_OPERATORS(__nv_bfloat16, , __h)
#endif
#ifndef __CUDA_NO_BFLOAT162_OPERATORS__
LANELINT_F16_OPERATORS(__nv_bfloat162, 2, __hb)
#endif

typedef __nv_bfloat16 nv_bfloat16;
typedef __nv_bfloat162 nv_bfloat162;
