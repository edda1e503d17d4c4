// Stand-in: the contents of this header are in vector_types.h.
#pragma once

#include <vector_types.h>
