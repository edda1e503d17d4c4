// Stand-in for what extensions use of PyTorch's headers. Device code gets working types. Host code
// gets loose declarations, which are enough to follow a launch and to instantiate its kernel.
#pragma once
#pragma clang system_header

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <iostream>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#ifdef __CUDA__
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_runtime.h>
#endif

#include "lanelint_torch_device.h"
#include "lanelint_torch_host.h"
#include "lanelint_torch_macros.h"
