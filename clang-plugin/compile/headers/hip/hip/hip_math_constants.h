// Stand-in for HIP's named constants.
#pragma once

#include <hip/hip_runtime.h>

#include <derived/math_constants.h>
