// Stand-in for HIP's older bfloat16 type.
#pragma once

#include <hip/hip_common.h>

struct hip_bfloat16 {
  unsigned short data;
  hip_bfloat16() = default;
  LANELINT_BOTH hip_bfloat16(float value) : data(__builtin_bit_cast(unsigned, value) >> 16) {}
  LANELINT_BOTH operator float() const { return __builtin_bit_cast(float, unsigned(data) << 16); }
};
