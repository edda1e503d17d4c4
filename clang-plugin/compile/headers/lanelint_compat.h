// Lets code that nvcc accepts compile under Clang, on top of the real toolkit or the stand-in.
#pragma once
#pragma clang system_header
#ifdef __CUDA__

// nvcc includes these in every file. <math.h> puts isfinite and its kin in the global namespace.
#include <assert.h>
#include <math.h>
#include <new>
#include <stdint.h>
#include <stdio.h>
#include <time.h>

// From here on the user's code may include cuda.h.
#ifdef LANELINT_HOLDS_CUDA_H
#undef __cuda_cuda_h__
#undef cuuint32_t
#endif

// Clang has no managed memory for CUDA; a device variable has the same accesses.
#undef __managed__
#define __managed__ __attribute__((device))
#undef __maxnreg__
#define __maxnreg__(count)

// The user-facing functions below are templates, so they lose to a plain function of the same
// signature and never clash with one that the toolkit or the user defines.
#define LANELINT_DEVICE __device__ inline __attribute__((always_inline))

namespace __lanelint {
template <class T> struct Identity {
  typedef T Type;
};
template <bool Enabled, class T> struct EnableIf {};
template <class T> struct EnableIf<true, T> {
  typedef T Type;
};
template <class T> struct IsNumber {
  static const bool value = __is_arithmetic(T) || __is_enum(T);
};
template <class __A, class __B>
using Promoted =
    typename EnableIf<IsNumber<__A>::value && IsNumber<__B>::value, decltype(__A() + __B())>::Type;

// A type that moves a T in one access, where the optimizer would split a struct into its fields.
template <class T, size_t Bytes = __is_class(T) && sizeof(T) == alignof(T) ? sizeof(T) : 0>
struct Whole {
  typedef T Type;
};
template <class T> struct Whole<T, 4> {
  typedef unsigned Type;
};
template <class T> struct Whole<T, 8> {
  typedef unsigned Type __attribute__((vector_size(8)));
};
template <class T> struct Whole<T, 16> {
  typedef unsigned Type __attribute__((vector_size(16)));
};
} // namespace __lanelint

// Loads and stores with cache hints. The hint does not change which bytes move.
#define LANELINT_LOAD(name)                                                                        \
  template <class T> LANELINT_DEVICE T name(const T *from) {                                       \
    const auto bits = *(const typename __lanelint::Whole<T>::Type *)from;                          \
    T value;                                                                                       \
    __builtin_memcpy((void *)&value, &bits, sizeof(T));                                            \
    return value;                                                                                  \
  }
#define LANELINT_STORE(name)                                                                       \
  template <class T>                                                                               \
  LANELINT_DEVICE void name(T *to, typename __lanelint::Identity<T>::Type value) {                 \
    typename __lanelint::Whole<T>::Type bits;                                                      \
    __builtin_memcpy((void *)&bits, &value, sizeof(T));                                            \
    *(decltype(bits) *)to = bits;                                                                  \
  }
LANELINT_LOAD(__ldg)
LANELINT_LOAD(__ldca)
LANELINT_LOAD(__ldcg)
LANELINT_LOAD(__ldcs)
LANELINT_LOAD(__ldcv)
LANELINT_LOAD(__ldlu)
LANELINT_STORE(__stcg)
LANELINT_STORE(__stcs)
LANELINT_STORE(__stwb)
LANELINT_STORE(__stwt)
#undef LANELINT_LOAD
#undef LANELINT_STORE

// nvcc's atomic built-ins. The scope does not change which bytes move.
#ifndef __NV_ATOMIC_RELAXED
enum {
  __NV_ATOMIC_RELAXED,
  __NV_ATOMIC_CONSUME,
  __NV_ATOMIC_ACQUIRE,
  __NV_ATOMIC_RELEASE,
  __NV_ATOMIC_ACQ_REL,
  __NV_ATOMIC_SEQ_CST
};
enum {
  __NV_THREAD_SCOPE_THREAD,
  __NV_THREAD_SCOPE_BLOCK,
  __NV_THREAD_SCOPE_CLUSTER,
  __NV_THREAD_SCOPE_DEVICE,
  __NV_THREAD_SCOPE_SYSTEM
};
#endif
#define LANELINT_ATOMIC(name, builtin)                                                             \
  template <class T>                                                                               \
  LANELINT_DEVICE T __nv_atomic_##name(T *at, typename __lanelint::Identity<T>::Type value, int,   \
                                       int = 0) {                                                  \
    return __atomic_##builtin(at, value, __ATOMIC_RELAXED);                                        \
  }
#define LANELINT_ATOMICS(name)                                                                     \
  LANELINT_ATOMIC(name, fetch_##name) LANELINT_ATOMIC(fetch_##name, fetch_##name)
LANELINT_ATOMICS(add)
LANELINT_ATOMICS(sub)
LANELINT_ATOMICS(min)
LANELINT_ATOMICS(max)
LANELINT_ATOMIC(fetch_and, fetch_and)
LANELINT_ATOMIC(fetch_or, fetch_or)
LANELINT_ATOMIC(fetch_xor, fetch_xor)
LANELINT_ATOMIC(exchange_n, exchange_n)
#undef LANELINT_ATOMICS
#undef LANELINT_ATOMIC
template <class T> LANELINT_DEVICE T __nv_atomic_load_n(const T *at, int, int = 0) {
  return *(const volatile T *)at;
}
template <class T>
LANELINT_DEVICE void __nv_atomic_store_n(T *at, typename __lanelint::Identity<T>::Type value, int,
                                         int = 0) {
  *(volatile T *)at = value;
}

// Host math that nvcc provides.
template <class __A, class __B> inline __lanelint::Promoted<__A, __B> min(__A a, __B b) {
  const __lanelint::Promoted<__A, __B> x = a, y = b;
  return y < x ? y : x;
}
template <class __A, class __B> inline __lanelint::Promoted<__A, __B> max(__A a, __B b) {
  const __lanelint::Promoted<__A, __B> x = a, y = b;
  return x < y ? y : x;
}
#define LANELINT_HOST_MIN_MAX(prefix, T)                                                           \
  template <int = 0> inline T prefix##min(T a, T b) { return b < a ? b : a; }                      \
  template <int = 0> inline T prefix##max(T a, T b) { return a < b ? b : a; }
LANELINT_HOST_MIN_MAX(u, unsigned)
LANELINT_HOST_MIN_MAX(ll, long long)
LANELINT_HOST_MIN_MAX(ull, unsigned long long)
#undef LANELINT_HOST_MIN_MAX
#define LANELINT_HOST_MATH(name, value)                                                            \
  template <int = 0> inline double name(double x) { return value; }                                \
  template <int = 0> inline float name##f(float x) { return value; }
LANELINT_HOST_MATH(rsqrt, 1 / __builtin_sqrt(x))
LANELINT_HOST_MATH(rcbrt, 1 / __builtin_cbrt(x))
LANELINT_HOST_MATH(sinpi, __builtin_sin(3.141592653589793 * x))
LANELINT_HOST_MATH(cospi, __builtin_cos(3.141592653589793 * x))
LANELINT_HOST_MATH(normcdf, __builtin_erfc(-0.7071067811865476 * x) / 2)
#undef LANELINT_HOST_MATH

// Clang looks this up for a launch when it has not been told the toolkit's version.
#if CUDA_VERSION >= 10010
extern "C" cudaError_t cudaConfigureCall(dim3 gridDim, dim3 blockDim, size_t sharedMem = 0,
                                         cudaStream_t stream = 0);
#endif

// Runtime calls that CUDA 13 dropped.
#if CUDA_VERSION >= 13000
template <int = 0> inline cudaError_t cudaThreadSynchronize() { return cudaDeviceSynchronize(); }
template <int = 0> inline cudaError_t cudaThreadExit() { return cudaDeviceReset(); }
template <int = 0> inline cudaError_t cudaThreadSetLimit(cudaLimit limit, size_t value) {
  return cudaDeviceSetLimit(limit, value);
}
template <int = 0> inline cudaError_t cudaThreadSetCacheConfig(cudaFuncCache cache) {
  return cudaDeviceSetCacheConfig(cache);
}
template <int = 0>
cudaError_t cudaMemPrefetchAsync(const void *, size_t, int device, cudaStream_t = 0);
template <int = 0> cudaError_t cudaMemAdvise(const void *, size_t, cudaMemoryAdvise, int device);
#endif

// Bodies for the libdevice functions that take part in index arithmetic. libdevice is not linked,
// so without these min(i, n) would be an opaque call. The 24-bit products assume operands that fit.
extern "C" {
#define LANELINT_MIN_MAX(prefix, T)                                                                \
  LANELINT_DEVICE T __nv_##prefix##min(T a, T b) { return __builtin_elementwise_min(a, b); }       \
  LANELINT_DEVICE T __nv_##prefix##max(T a, T b) { return __builtin_elementwise_max(a, b); }
LANELINT_MIN_MAX(, int)
LANELINT_MIN_MAX(u, unsigned)
LANELINT_MIN_MAX(ll, long long)
LANELINT_MIN_MAX(ull, unsigned long long)
#undef LANELINT_MIN_MAX
LANELINT_DEVICE int __nv_abs(int a) { return __builtin_elementwise_abs(a); }
LANELINT_DEVICE long long __nv_llabs(long long a) { return __builtin_elementwise_abs(a); }
LANELINT_DEVICE int __nv_mul24(int a, int b) { return a * b; }
LANELINT_DEVICE unsigned __nv_umul24(unsigned a, unsigned b) { return a * b; }
LANELINT_DEVICE int __nv_mulhi(int a, int b) { return (long long)a * b >> 32; }
LANELINT_DEVICE unsigned __nv_umulhi(unsigned a, unsigned b) {
  return (unsigned long long)a * b >> 32;
}
LANELINT_DEVICE int __nv_ffs(int a) { return __builtin_ffs(a); }
LANELINT_DEVICE int __nv_clz(int a) { return a ? __builtin_clz(a) : 32; }
LANELINT_DEVICE int __nv_popc(unsigned a) { return __builtin_popcount(a); }
LANELINT_DEVICE unsigned __nv_brev(unsigned a) { return __builtin_bitreverse32(a); }
}

#undef LANELINT_DEVICE
#endif
