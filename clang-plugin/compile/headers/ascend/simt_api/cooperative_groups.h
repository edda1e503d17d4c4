// Stand-in for Ascend's cooperative groups, which are named as CUDA's are.
#pragma once

#include <cooperative_groups/reduce.h>
