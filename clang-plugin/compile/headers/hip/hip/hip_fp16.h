// Stand-in for HIP's half-precision types.
#pragma once

#include <hip/hip_runtime.h>

#include <derived/hip_fp16.h>
