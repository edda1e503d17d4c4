// Device atomics. Every scope becomes the same IR instruction on the caller's pointer.
#pragma once

#define LANELINT_FETCH(name, builtin, T)                                                           \
  static LANELINT_GPU T name(T *at, T value) { return builtin(at, value, __ATOMIC_SEQ_CST); }
#define LANELINT_EXCHANGE(name, T)                                                                 \
  static LANELINT_GPU T name(T *at, T value) {                                                     \
    T old;                                                                                         \
    __atomic_exchange(at, &value, &old, __ATOMIC_SEQ_CST);                                         \
    return old;                                                                                    \
  }
#define LANELINT_CAS(name, T)                                                                      \
  static LANELINT_GPU T name(T *at, T expected, T value) {                                         \
    return __sync_val_compare_and_swap(at, expected, value);                                       \
  }
#define LANELINT_ORDER_AND_BITS(scope, T)                                                          \
  LANELINT_FETCH(atomicMin##scope, __atomic_fetch_min, T)                                          \
  LANELINT_FETCH(atomicMax##scope, __atomic_fetch_max, T)                                          \
  LANELINT_FETCH(atomicAnd##scope, __atomic_fetch_and, T)                                          \
  LANELINT_FETCH(atomicOr##scope, __atomic_fetch_or, T)                                            \
  LANELINT_FETCH(atomicXor##scope, __atomic_fetch_xor, T)
#define LANELINT_INTEGER(scope, T)                                                                 \
  LANELINT_ORDER_AND_BITS(scope, T)                                                                \
  LANELINT_FETCH(atomicAdd##scope, __atomic_fetch_add, T)                                          \
  LANELINT_FETCH(atomicSub##scope, __atomic_fetch_sub, T)                                          \
  LANELINT_EXCHANGE(atomicExch##scope, T)                                                          \
  LANELINT_CAS(atomicCAS##scope, T)
#define LANELINT_ATOMICS(scope)                                                                    \
  LANELINT_INTEGER(scope, int)                                                                     \
  LANELINT_INTEGER(scope, unsigned)                                                                \
  LANELINT_INTEGER(scope, unsigned long long)                                                      \
  LANELINT_ORDER_AND_BITS(scope, long long)                                                        \
  LANELINT_FETCH(atomicAdd##scope, __atomic_fetch_add, float)                                      \
  LANELINT_FETCH(atomicAdd##scope, __atomic_fetch_add, double)                                     \
  LANELINT_EXCHANGE(atomicExch##scope, float)                                                      \
  LANELINT_CAS(atomicCAS##scope, unsigned short)                                                   \
  static LANELINT_GPU unsigned atomicInc##scope(unsigned *at, unsigned limit) {                    \
    return __nvvm_atom_inc_gen_ui(at, limit);                                                      \
  }                                                                                                \
  static LANELINT_GPU unsigned atomicDec##scope(unsigned *at, unsigned limit) {                    \
    return __nvvm_atom_dec_gen_ui(at, limit);                                                      \
  }                                                                                                \
  static LANELINT_GPU float2 atomicAdd##scope(float2 *at, float2 v) {                              \
    return {atomicAdd(&at->x, v.x), atomicAdd(&at->y, v.y)};                                       \
  }                                                                                                \
  static LANELINT_GPU float4 atomicAdd##scope(float4 *at, float4 v) {                              \
    return {atomicAdd(&at->x, v.x), atomicAdd(&at->y, v.y), atomicAdd(&at->z, v.z),                \
            atomicAdd(&at->w, v.w)};                                                               \
  }
LANELINT_ATOMICS()
LANELINT_ATOMICS(_block)
LANELINT_ATOMICS(_system)
#undef LANELINT_ATOMICS
#undef LANELINT_INTEGER
#undef LANELINT_ORDER_AND_BITS
#undef LANELINT_CAS
#undef LANELINT_EXCHANGE
#undef LANELINT_FETCH
