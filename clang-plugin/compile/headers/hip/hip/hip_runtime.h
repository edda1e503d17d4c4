// Stand-in for HIP's device functions, written with the built-ins that ROCm's own headers use.
#pragma once

#include <hip/hip_runtime_api.h>

#include <assert.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef __HIP__
#ifdef HIP_TEMPLATE_KERNEL_LAUNCH
template <class... Arguments, class Kernel = void (*)(Arguments...)>
void hipLaunchKernelGGL(Kernel, dim3, dim3, size_t, hipStream_t, Arguments...);
#else
#define hipLaunchKernelGGL(kernel, grid, block, bytes, stream, ...)                                \
  do {                                                                                             \
    (kernel)<<<(grid), (block), (bytes), (stream)>>>(__VA_ARGS__);                                 \
  } while (0)
#endif

extern "C" {
#define LANELINT_INDEX(name, reader)                                                               \
  __device__ __attribute__((const)) size_t __ockl_get_##reader(unsigned);                          \
  struct __hip_builtin_##name##_t {                                                                \
    __declspec(property(get = readX)) unsigned x;                                                  \
    __declspec(property(get = readY)) unsigned y;                                                  \
    __declspec(property(get = readZ)) unsigned z;                                                  \
    static LANELINT_GPU unsigned readX() { return __ockl_get_##reader(0); }                        \
    static LANELINT_GPU unsigned readY() { return __ockl_get_##reader(1); }                        \
    static LANELINT_GPU unsigned readZ() { return __ockl_get_##reader(2); }                        \
    LANELINT_GPU operator dim3() const { return {x, y, z}; }                                       \
  };                                                                                               \
  extern const __device__ __attribute__((weak)) __hip_builtin_##name##_t name;
LANELINT_INDEX(threadIdx, local_id)
LANELINT_INDEX(blockIdx, group_id)
LANELINT_INDEX(blockDim, local_size)
LANELINT_INDEX(gridDim, num_groups)
#undef LANELINT_INDEX

__device__ int printf(const char *, ...);
__device__ void __assert_fail(const char *, const char *, unsigned, const char *)
    __attribute__((noreturn));
}
#define hipThreadIdx_x threadIdx.x
#define hipThreadIdx_y threadIdx.y
#define hipThreadIdx_z threadIdx.z
#define hipBlockIdx_x blockIdx.x
#define hipBlockIdx_y blockIdx.y
#define hipBlockIdx_z blockIdx.z
#define hipBlockDim_x blockDim.x
#define hipBlockDim_y blockDim.y
#define hipBlockDim_z blockDim.z
#define hipGridDim_x gridDim.x
#define hipGridDim_y gridDim.y
#define hipGridDim_z gridDim.z

#ifdef __AMDGCN_WAVEFRONT_SIZE
static constexpr int warpSize = __AMDGCN_WAVEFRONT_SIZE;
#elif defined(__GFX9__) || !defined(__HIP_DEVICE_COMPILE__)
static constexpr int warpSize = 64;
#else
static constexpr int warpSize = 32;
#endif

LANELINT_GPU void abort() { __builtin_trap(); }
LANELINT_GPU void *memcpy(void *to, const void *from, size_t size) {
  return __builtin_memcpy(to, from, size);
}
LANELINT_GPU void *memset(void *to, int byte, size_t size) {
  return __builtin_memset(to, byte, size);
}
LANELINT_GPU long long clock64() { return __builtin_readcyclecounter(); }
LANELINT_GPU long long wall_clock64() { return clock64(); }
LANELINT_GPU long long clock() { return clock64(); }

LANELINT_GPU void __syncthreads() { __builtin_amdgcn_s_barrier(); }
LANELINT_GPU void __threadfence() { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
LANELINT_GPU void __threadfence_block() { __threadfence(); }
LANELINT_GPU void __threadfence_system() { __threadfence(); }
LANELINT_GPU void __syncwarp(unsigned long long = ~0ull) { __threadfence(); }
extern "C" __device__ int __ockl_wgred_add_i32(int);
LANELINT_GPU int __syncthreads_count(int vote) { return __ockl_wgred_add_i32(vote != 0); }
LANELINT_GPU int __syncthreads_or(int vote) { return __syncthreads_count(vote) != 0; }
LANELINT_GPU int __syncthreads_and(int vote) { return __syncthreads_count(!vote) == 0; }

LANELINT_GPU unsigned __lane_id() {
  return __builtin_amdgcn_mbcnt_hi(~0u, __builtin_amdgcn_mbcnt_lo(~0u, 0));
}
LANELINT_GPU unsigned long long __ballot(int vote) {
  return __builtin_amdgcn_uicmp(vote, 0, /*not equal*/ 33);
}
LANELINT_GPU unsigned long long __ballot64(int vote) { return __ballot(vote); }
LANELINT_GPU unsigned long long __activemask() { return __ballot(1); }
LANELINT_GPU unsigned long long __lanemask_lt() { return (1ull << __lane_id()) - 1; }
LANELINT_GPU int __any(int vote) { return __ballot(vote) != 0; }
LANELINT_GPU int __all(int vote) { return __ballot(!vote) == 0; }
LANELINT_GPU unsigned long long __ballot_sync(unsigned long long mask, int vote) {
  return __ballot(vote) & mask;
}
LANELINT_GPU int __any_sync(unsigned long long, int vote) { return __any(vote); }
LANELINT_GPU int __all_sync(unsigned long long, int vote) { return __all(vote); }
template <class T> __device__ unsigned long long __match_any(T);
template <class T> __device__ unsigned long long __match_any_sync(unsigned long long, T);
template <class T> __device__ T __reduce_or_sync(unsigned long long, T);
__device__ unsigned __smid();
#define __hip_ds_swizzle(value, pattern) __builtin_amdgcn_ds_swizzle(value, pattern)
#define __hip_ds_swizzlef(value, pattern)                                                          \
  __int_as_float(__hip_ds_swizzle(__float_as_int(value), pattern))
__device__ unsigned __fns(unsigned, unsigned, int);

#include <derived/lanelint/words.h>
namespace __lanelint {
template <class T> LANELINT_GPU T fromLane(T value, int lane) {
  return byWords(value, [=](int word) { return __builtin_amdgcn_ds_bpermute(lane << 2, word); });
}
} // namespace __lanelint
// `place` is the lane's own within its segment of `width` lanes.
#define LANELINT_SHUFFLE(name, wanted)                                                             \
  template <class T> LANELINT_GPU T name(T value, int by, int width = warpSize) {                  \
    const int lane = __lane_id(), place = lane & (width - 1), other = wanted;                      \
    return __lanelint::fromLane(value, (unsigned)other < width ? lane - place + other : lane);     \
  }                                                                                                \
  template <class T>                                                                               \
  LANELINT_GPU T name##_sync(unsigned long long, T value, int by, int width = warpSize) {          \
    return name(value, by, width);                                                                 \
  }
LANELINT_SHUFFLE(__shfl, by &(width - 1))
LANELINT_SHUFFLE(__shfl_up, place - by)
LANELINT_SHUFFLE(__shfl_down, place + by)
LANELINT_SHUFFLE(__shfl_xor, place ^ by)
#undef LANELINT_SHUFFLE

template <class T> LANELINT_GPU T __ldg(const T *from) { return *from; }
LANELINT_GPU unsigned __popc(unsigned a) { return __builtin_popcount(a); }
LANELINT_GPU unsigned __popcll(unsigned long long a) { return __builtin_popcountll(a); }
LANELINT_GPU int __clz(int a) { return __builtin_clzg((unsigned)a, 32); }
LANELINT_GPU int __clzll(long long a) { return __builtin_clzg((unsigned long long)a, 64); }
LANELINT_GPU unsigned __ffs(unsigned a) { return __builtin_ffs(a); }
LANELINT_GPU unsigned __ffsll(unsigned long long a) { return __builtin_ffsll(a); }
LANELINT_GPU unsigned __brev(unsigned a) { return __builtin_bitreverse32(a); }
LANELINT_GPU unsigned long long __brevll(unsigned long long a) { return __builtin_bitreverse64(a); }
LANELINT_GPU int __mul24(int a, int b) { return a * b; }
LANELINT_GPU unsigned __umul24(unsigned a, unsigned b) { return a * b; }
LANELINT_GPU int __mulhi(int a, int b) { return (long long)a * b >> 32; }
LANELINT_GPU unsigned __umulhi(unsigned a, unsigned b) { return (unsigned long long)a * b >> 32; }
LANELINT_GPU unsigned long long __umul64hi(unsigned long long a, unsigned long long b) {
  return (unsigned __int128)a * b >> 64;
}
LANELINT_GPU unsigned __usad(unsigned a, unsigned b, unsigned sum) {
  return sum + (a > b ? a - b : b - a);
}
LANELINT_GPU unsigned __byte_perm(unsigned a, unsigned b, unsigned choice) {
  return __builtin_amdgcn_perm(b, a, choice);
}
LANELINT_GPU unsigned __bitextract_u32(unsigned a, unsigned first, unsigned count) {
  return a >> first & (unsigned)((1ull << count) - 1);
}
LANELINT_GPU unsigned __funnelshift_l(unsigned low, unsigned high, unsigned by) {
  return __builtin_elementwise_fshl(high, low, by);
}
LANELINT_GPU unsigned __funnelshift_r(unsigned low, unsigned high, unsigned by) {
  return __builtin_elementwise_fshr(high, low, by);
}

#define LANELINT_BITS(name, To, From)                                                              \
  LANELINT_GPU To name(From value) { return __builtin_bit_cast(To, value); }
LANELINT_BITS(__float_as_int, int, float)
LANELINT_BITS(__float_as_uint, unsigned, float)
LANELINT_BITS(__int_as_float, float, int)
LANELINT_BITS(__uint_as_float, float, unsigned)
LANELINT_BITS(__double_as_longlong, long long, double)
LANELINT_BITS(__longlong_as_double, double, long long)
#undef LANELINT_BITS
#define LANELINT_CONVERT(name, To, From, nearest, down, up)                                        \
  LANELINT_GPU To name##_rz(From value) { return value; }                                          \
  LANELINT_GPU To name##_rn(From value) { return nearest(value); }                                 \
  LANELINT_GPU To name##_rd(From value) { return down(value); }                                    \
  LANELINT_GPU To name##_ru(From value) { return up(value); }
LANELINT_CONVERT(__float2int, int, float, rintf, floorf, ceilf)
LANELINT_CONVERT(__float2uint, unsigned, float, rintf, floorf, ceilf)
LANELINT_CONVERT(__float2ll, long long, float, rintf, floorf, ceilf)
LANELINT_CONVERT(__double2int, int, double, rint, floor, ceil)
LANELINT_CONVERT(__double2float, float, double, , , )
LANELINT_CONVERT(__int2float, float, int, , , )
LANELINT_CONVERT(__uint2float, float, unsigned, , , )
LANELINT_CONVERT(__int2double, double, int, , , )
#undef LANELINT_CONVERT

#define __nvvm_atom_inc_gen_ui(at, limit)                                                          \
  __builtin_amdgcn_atomic_inc32(at, limit, __ATOMIC_RELAXED, "")
#define __nvvm_atom_dec_gen_ui(at, limit)                                                          \
  __builtin_amdgcn_atomic_dec32(at, limit, __ATOMIC_RELAXED, "")
#include <derived/lanelint/atomics.h>
#include <derived/lanelint/texture_fetch.h>
#define LANELINT_FETCH(name, builtin, T)                                                           \
  static LANELINT_GPU T name(T *at, T value) { return builtin(at, value, __ATOMIC_RELAXED); }
#define LANELINT_REAL(T)                                                                           \
  LANELINT_FETCH(atomicMin, __atomic_fetch_min, T)                                                 \
  LANELINT_FETCH(atomicMax, __atomic_fetch_max, T)                                                 \
  LANELINT_FETCH(atomicSub, __atomic_fetch_sub, T)                                                 \
  LANELINT_FETCH(unsafeAtomicAdd, __atomic_fetch_add, T)                                           \
  LANELINT_FETCH(safeAtomicAdd, __atomic_fetch_add, T)
LANELINT_REAL(float)
LANELINT_FETCH(atomicAddNoRet, __atomic_fetch_add, float)
LANELINT_REAL(double)
LANELINT_REAL(unsigned long)
LANELINT_FETCH(atomicAdd, __atomic_fetch_add, unsigned long)
#undef LANELINT_REAL
#undef LANELINT_FETCH
#endif
