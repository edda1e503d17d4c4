// Stand-in for HIP's complex numbers.
#pragma once

#include <hip/hip_runtime.h>

#include <derived/cuComplex.h>
