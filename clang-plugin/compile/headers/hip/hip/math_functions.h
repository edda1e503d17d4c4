// Stand-in for a part of HIP's runtime.
#pragma once

#include <hip/hip_runtime.h>
