// Force-included root of the stand-in toolkit: what nvcc makes visible in every CUDA file.
#pragma once
#pragma clang system_header
#ifdef __CUDA__

// The device overloads must be declared ahead of the standard library's constexpr ones.
#include <__clang_cuda_math_forward_declares.h>

#include <host_defines.h>

#include <climits>
#include <cmath>
#include <cstdlib>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <cuda.h>
#include <cuda_runtime.h>

#ifndef _NV_RSQRT_SPECIFIER
#if defined(__GLIBC__) && __GLIBC__ * 100 + __GLIBC_MINOR__ >= 242
#define _NV_RSQRT_SPECIFIER noexcept(true)
#else
#define _NV_RSQRT_SPECIFIER
#endif
#endif

#include <__clang_cuda_builtin_vars.h>
#include <__clang_cuda_libdevice_declares.h>

// These call the functions declared above.
#include <__clang_cuda_device_functions.h>
#include <__clang_cuda_math.h>

extern "C" {
__device__ int printf(const char *, ...);
__device__ int vprintf(const char *, const char *);
__device__ void *malloc(size_t) __attribute__((nothrow, malloc));
__device__ void free(void *) __attribute__((nothrow));
__device__ void __assertfail(const char *, const char *, unsigned, const char *, size_t);
static LANELINT_GPU void __assert_fail(const char *text, const char *file, unsigned line,
                                       const char *function) {
  __assertfail(text, file, line, function, 1);
}
}
namespace std {
using ::free;
using ::malloc;
} // namespace std

#define LANELINT_CONVERSIONS(name)                                                                 \
  __device__ inline __cuda_builtin_##name##_t::operator dim3() const { return {x, y, z}; }         \
  __device__ inline __cuda_builtin_##name##_t::operator uint3() const { return {x, y, z}; }
LANELINT_CONVERSIONS(threadIdx)
LANELINT_CONVERSIONS(blockIdx)
LANELINT_CONVERSIONS(blockDim)
LANELINT_CONVERSIONS(gridDim)
#undef LANELINT_CONVERSIONS

#include <__clang_cuda_cmath.h>
#include <__clang_cuda_complex_builtins.h>

// From sm_70 up Clang's intrinsics include a toolkit file, so they are read as for sm_60 and
// lanelint/intrinsics.h supplies the newer ones.
#pragma push_macro("__CUDA_ARCH__")
#undef __CUDA_ARCH__
#define __CUDA_ARCH__ 600
#include <__clang_cuda_intrinsics.h>
#pragma pop_macro("__CUDA_ARCH__")

#include <lanelint/atomics.h>
#include <lanelint/intrinsics.h>
#include <lanelint/texture_fetch.h>

#include <utility>
#endif
