// Stand-in: only the primitives are covered.
#pragma once

#include <cuda_pipeline_primitives.h>
