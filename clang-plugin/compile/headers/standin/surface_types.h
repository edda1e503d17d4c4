// Stand-in: the contents of this header are in texture_types.h.
#pragma once

#include <texture_types.h>
