// Stand-in for HIP's bfloat16 types.
#pragma once

#include <hip/hip_runtime.h>

#include <derived/hip_bf16.h>
