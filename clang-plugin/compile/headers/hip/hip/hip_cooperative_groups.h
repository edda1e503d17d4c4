// Stand-in for HIP's cooperative groups.
#pragma once

#include <hip/hip_runtime.h>

#include <derived/cooperative_groups.h>
