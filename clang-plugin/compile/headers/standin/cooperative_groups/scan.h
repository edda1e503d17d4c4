// Stand-in: the contents of this header are in cooperative_groups/reduce.h.
#pragma once

#include <cooperative_groups/reduce.h>
