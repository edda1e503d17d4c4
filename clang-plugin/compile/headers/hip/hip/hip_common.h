// Stand-in for HIP's macros. Clang's own header defines the attributes when it compiles HIP.
#pragma once

#include <hip/hip_version.h>

#ifdef __HIP__
#include <__clang_hip_runtime_wrapper.h>
#define LANELINT_BOUNDS(threads, ...) __attribute__((amdgpu_flat_work_group_size(1, threads)))
#else
#define __host__
#define __device__
#define __global__
#define __shared__
#define __constant__
#define LANELINT_BOUNDS(...)
#endif

#define __launch_bounds__(...) LANELINT_BOUNDS(__VA_ARGS__, 0)
#define __forceinline__ __inline__ __attribute__((always_inline))
#define __align__(bytes) __attribute__((aligned(bytes)))
#define HIPRTAPI
#define HIPRT_CB
#define HIP_SYMBOL(name) name
#define HIP_KERNEL_NAME(...) __VA_ARGS__
#define HIP_DYNAMIC_SHARED(type, name) extern __shared__ type name[];

#define LANELINT_BOTH __host__ __device__ __forceinline__
#define LANELINT_GPU __device__ __forceinline__
