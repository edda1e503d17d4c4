// Stand-in for Ascend C, on top of CUDA's: the keywords, and the functions that threads call.
#pragma once
#pragma clang system_header

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <lanelint/words.h>

#define LANELINT_MARK(word) __attribute__((annotate("lanelint." word)))
#define __vector__ LANELINT_MARK("scalar")
#define __cube__ __vector__
#define __mix__(...) __vector__
#define __aicore__ __device__ __vector__
#define __simd_vf__ __aicore__ LANELINT_MARK("simd")
#define __simd_callee__ __aicore__
#define __simt_vf__ __device__ __attribute__((used)) LANELINT_MARK("simt")
#define __simt_callee__ __device__ LANELINT_MARK("callee")
#define LAUNCH_BOUND(threads) __launch_bounds__(threads)
#define __gm__
#define __cbuf__
#define __local_mem__ __ubuf__
#define __ubuf__ LANELINT_MARK("shared")
// What lanelint respells `__ubuf__` as, where it declares an array.
#define __ubsh__ __shared__
#define ASCRT_PI_F 3.14159265f
#define ASCRT_INF_F __builtin_inff()
#define ASCRT_NAN_F __builtin_nanf("")
#define GM_ADDR uint8_t *
#define KERNEL_TASK_TYPE_DEFAULT(type)

typedef __nv_bfloat16 bfloat16_t;
typedef __nv_bfloat162 bfloat16x2_t;
extern __device__ const int64_t block_idx, block_num;

#include <lanelint_vector.h>

// A hybrid kernel's launch has its dynamic bytes, or null, where a SIMT kernel's has its threads.
struct __lanelint_threads {
  unsigned x, y, z;
  constexpr __lanelint_threads(dim3 shape) : x(shape.x), y(shape.y), z(shape.z) {}
  template <class T, class = std::enable_if_t<std::is_arithmetic_v<T> || std::is_enum_v<T>>>
  constexpr __lanelint_threads(T count) : x(count), y(1), z(1) {}
  constexpr __lanelint_threads(decltype(nullptr)) : x(0), y(1), z(1) {}
};
extern "C" unsigned __cudaPushCallConfiguration(dim3 blocks, __lanelint_threads threads, ...);
template <auto Function, class... Arguments> __host__ __device__ void asc_vf_call(Arguments...);

extern "C" {
__device__ int __lanelint_shuffle_idx(int, int, int);
__device__ int __lanelint_shuffle_up(int, int, int);
__device__ int __lanelint_shuffle_down(int, int, int);
__device__ int __lanelint_shuffle_bfly(int, int, int);
__device__ unsigned __lanelint_ballot(int);
__device__ int __lanelint_uniform(int);
}

#define LANELINT_SHUFFLE(name, how)                                                                \
  template <class T> LANELINT_GPU T name(T value, int by, int width = warpSize) {                  \
    return __lanelint::byWords(                                                                    \
        value, [=](int word) { return __lanelint_shuffle_##how(word, by, width); });               \
  }
LANELINT_SHUFFLE(asc_shfl, idx)
LANELINT_SHUFFLE(asc_shfl_up, up)
LANELINT_SHUFFLE(asc_shfl_down, down)
LANELINT_SHUFFLE(asc_shfl_xor, bfly)
#undef LANELINT_SHUFFLE
#define LANELINT_REDUCE(name)                                                                      \
  template <class T> LANELINT_GPU T name(T value) {                                                \
    return __lanelint::byWords(value, [](int word) { return __lanelint_uniform(word); });          \
  }
LANELINT_REDUCE(asc_reduce_add)
LANELINT_REDUCE(asc_reduce_max)
LANELINT_REDUCE(asc_reduce_min)
#undef LANELINT_REDUCE
LANELINT_GPU unsigned asc_ballot(int vote) { return __lanelint_ballot(vote); }
LANELINT_GPU unsigned asc_activemask() { return asc_ballot(1); }
LANELINT_GPU int asc_any(int vote) { return asc_ballot(vote) != 0; }
LANELINT_GPU int asc_all(int vote) { return asc_ballot(!vote) == 0; }
LANELINT_GPU int laneid() { return __nvvm_read_ptx_sreg_laneid(); }
LANELINT_GPU unsigned lanemask_eq() { return 1u << laneid(); }
LANELINT_GPU unsigned lanemask_lt() { return lanemask_eq() - 1; }
LANELINT_GPU unsigned lanemask_le() { return lanemask_lt() | lanemask_eq(); }
LANELINT_GPU unsigned lanemask_gt() { return ~lanemask_le(); }
LANELINT_GPU unsigned lanemask_ge() { return ~lanemask_lt(); }
LANELINT_GPU void asc_syncthreads() { __syncthreads(); }
LANELINT_GPU void asc_threadfence() { __threadfence(); }
LANELINT_GPU void asc_threadfence_block() { __threadfence_block(); }

#define LANELINT_ATOMIC(name, builtin)                                                             \
  template <class T, class U> LANELINT_GPU T asc_atomic_##name(T *at, U value) {                   \
    if constexpr (std::is_arithmetic_v<T>)                                                         \
      return builtin(at, (T)value, __ATOMIC_RELAXED);                                              \
    else                                                                                           \
      return atomicAdd(at, (T)value);                                                              \
  }
LANELINT_ATOMIC(add, __atomic_fetch_add)
LANELINT_ATOMIC(sub, __atomic_fetch_sub)
LANELINT_ATOMIC(min, __atomic_fetch_min)
LANELINT_ATOMIC(max, __atomic_fetch_max)
LANELINT_ATOMIC(and, __atomic_fetch_and)
LANELINT_ATOMIC(or, __atomic_fetch_or)
LANELINT_ATOMIC(xor, __atomic_fetch_xor)
LANELINT_ATOMIC(inc, __atomic_fetch_add)
LANELINT_ATOMIC(dec, __atomic_fetch_sub)
#undef LANELINT_ATOMIC
template <class T, class U> LANELINT_GPU T asc_atomic_exch(T *at, U value) {
  T given = value, old;
  __atomic_exchange(at, &given, &old, __ATOMIC_RELAXED);
  return old;
}
template <class T, class U, class New> LANELINT_GPU T asc_atomic_cas(T *at, U expected, New value) {
  T old = expected, given = value;
  __atomic_compare_exchange(at, &old, &given, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  return old;
}
template <class T> LANELINT_GPU T asc_ldca(const T *from) { return __ldca(from); }
template <class T> LANELINT_GPU T asc_ldcg(const T *from) { return __ldcg(from); }
template <class T, class U> LANELINT_GPU void asc_stcg(T *to, U value) { __stcg(to, value); }
template <class T, class U> LANELINT_GPU void asc_stwt(T *to, U value) { __stwt(to, value); }

// The same in the older spelling.
namespace AscendC {
template <auto Function, class... Arguments> __host__ __device__ void VF_CALL(Arguments...);
}
namespace AscendC::Simt {
using Dim3 = dim3;
using AscendC::VF_CALL;
template <int Axis = 0> LANELINT_GPU unsigned GetThreadIdx() {
  return Axis == 0 ? threadIdx.x : (Axis == 1 ? threadIdx.y : threadIdx.z);
}
template <int Axis = 0> LANELINT_GPU unsigned GetThreadNum() {
  return Axis == 0 ? blockDim.x : (Axis == 1 ? blockDim.y : blockDim.z);
}
LANELINT_GPU unsigned GetBlockIdx() { return blockIdx.x; }
LANELINT_GPU unsigned GetBlockNum() { return gridDim.x; }
LANELINT_GPU void ThreadBarrier() { __syncthreads(); }
} // namespace AscendC::Simt
