// Stand-in for CUDA's attribute and version macros. Outside CUDA mode the attributes are empty.
#pragma once

#define CUDA_VERSION 12080
#define CUDART_VERSION 12080

#ifdef __CUDA__
#define __CUDACC__
#define __CUDACC_VER_MAJOR__ 12
#define __CUDACC_VER_MINOR__ 8
#define __CUDACC_VER_BUILD__ 0
#define LANELINT_ATTRIBUTE(...) __attribute__((__VA_ARGS__))
#else
#define LANELINT_ATTRIBUTE(...)
#endif

#define __host__ LANELINT_ATTRIBUTE(host)
#define __device__ LANELINT_ATTRIBUTE(device)
#define __global__ LANELINT_ATTRIBUTE(global)
#define __shared__ LANELINT_ATTRIBUTE(shared)
#define __constant__ LANELINT_ATTRIBUTE(constant)
#define __managed__ LANELINT_ATTRIBUTE(device)
#define __grid_constant__ LANELINT_ATTRIBUTE(grid_constant)
#define __launch_bounds__(...) LANELINT_ATTRIBUTE(launch_bounds(__VA_ARGS__))
#define __cluster_dims__(...)
#define __forceinline__ __inline__ __attribute__((always_inline))
#define __inline_hint__
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __builtin_align__(bytes) __align__(bytes)
#define __device_builtin__
#define CUDARTAPI
#define CUDART_CB

// The stand-in's own helpers: for both sides, and for the device alone.
#define LANELINT_BOTH __host__ __device__ __forceinline__
#define LANELINT_GPU __device__ __forceinline__
