// The types and functions that cuda_fp16.h and cuda_bf16.h share, as macros over the type names.
#pragma once

#include <cuda_runtime.h>
#include <type_traits>

// H is the scalar, H2 the pair and Native the compiler's type of the same format.
#define LANELINT_F16_TYPES(H, H2, Native)                                                          \
  struct __align__(2) H##_raw {                                                                    \
    unsigned short x;                                                                              \
  };                                                                                               \
  struct __align__(4) H2##_raw {                                                                   \
    unsigned short x, y;                                                                           \
  };                                                                                               \
  struct __align__(2) H {                                                                          \
    unsigned short __x;                                                                            \
    H() = default;                                                                                 \
    __host__ __device__ constexpr H(const H##_raw &raw) : __x(raw.x) {}                            \
    LANELINT_BOTH H(float v) : __x(__builtin_bit_cast(unsigned short, Native(v))) {}               \
    template <class T, class = typename std::enable_if<std::is_arithmetic<T>::value>::type>        \
    LANELINT_BOTH H(T v) : H(float(v)) {}                                                          \
    LANELINT_BOTH operator float() const { return float(__builtin_bit_cast(Native, __x)); }        \
    LANELINT_BOTH operator H##_raw() const { return {__x}; }                                       \
  };                                                                                               \
  struct __align__(4) H2 {                                                                         \
    H x, y;                                                                                        \
    H2() = default;                                                                                \
    __host__ __device__ constexpr H2(const H &x, const H &y) : x(x), y(y) {}                       \
    LANELINT_BOTH H2(const H2##_raw &raw) : x(H##_raw{raw.x}), y(H##_raw{raw.y}) {}                \
    LANELINT_BOTH operator H2##_raw() const { return {x.__x, y.__x}; }                             \
  };

#define LANELINT_F16_ROUNDED(H, word, mode, round)                                                 \
  LANELINT_BOTH H __float2##word##_##mode(float v) { return v; }                                   \
  LANELINT_BOTH H __int2##word##_##mode(int v) { return v; }                                       \
  LANELINT_BOTH H __uint2##word##_##mode(unsigned v) { return v; }                                 \
  LANELINT_BOTH H __short2##word##_##mode(short v) { return v; }                                   \
  LANELINT_BOTH H __ushort2##word##_##mode(unsigned short v) { return v; }                         \
  LANELINT_BOTH H __ll2##word##_##mode(long long v) { return v; }                                  \
  LANELINT_BOTH int __##word##2int_##mode(H v) { return round(v); }                                \
  LANELINT_BOTH unsigned __##word##2uint_##mode(H v) { return round(v); }                          \
  LANELINT_BOTH short __##word##2short_##mode(H v) { return round(v); }

// `word` is how function names spell the type. Conversions from float all round to nearest.
#define LANELINT_F16_CONVERSIONS(H, H2, word)                                                      \
  LANELINT_F16_ROUNDED(H, word, rn, __builtin_rintf)                                               \
  LANELINT_F16_ROUNDED(H, word, rz, __builtin_truncf)                                              \
  LANELINT_F16_ROUNDED(H, word, rd, __builtin_floorf)                                              \
  LANELINT_F16_ROUNDED(H, word, ru, __builtin_ceilf)                                               \
  LANELINT_BOTH H __float2##word(float v) { return v; }                                            \
  LANELINT_BOTH H __double2##word(double v) { return v; }                                          \
  LANELINT_BOTH float __##word##2float(H v) { return v; }                                          \
  LANELINT_BOTH H2 make_##word##2(H x, H y) { return {x, y}; }                                     \
  LANELINT_BOTH H2 __halves2##word##2(H x, H y) { return {x, y}; }                                 \
  LANELINT_BOTH H2 __##word##2##word##2(H v) { return {v, v}; }                                    \
  LANELINT_BOTH H2 __float2##word##2_rn(float v) { return {v, v}; }                                \
  LANELINT_BOTH H2 __floats2##word##2_rn(float x, float y) { return {x, y}; }                      \
  LANELINT_BOTH H2 __float22##word##2_rn(float2 v) { return {v.x, v.y}; }                          \
  LANELINT_BOTH float2 __##word##22float2(H2 v) { return {v.x, v.y}; }                             \
  LANELINT_BOTH float __low2float(H2 v) { return v.x; }                                            \
  LANELINT_BOTH float __high2float(H2 v) { return v.y; }                                           \
  LANELINT_BOTH H __low2##word(H2 v) { return v.x; }                                               \
  LANELINT_BOTH H __high2##word(H2 v) { return v.y; }                                              \
  LANELINT_BOTH H2 __low2##word##2(H2 v) { return {v.x, v.x}; }                                    \
  LANELINT_BOTH H2 __high2##word##2(H2 v) { return {v.y, v.y}; }                                   \
  LANELINT_BOTH H2 __lows2##word##2(H2 a, H2 b) { return {a.x, b.x}; }                             \
  LANELINT_BOTH H2 __highs2##word##2(H2 a, H2 b) { return {a.y, b.y}; }                            \
  LANELINT_BOTH H2 __lowhigh2highlow(H2 v) { return {v.y, v.x}; }                                  \
  LANELINT_BOTH short __##word##_as_short(H v) { return v.__x; }                                   \
  LANELINT_BOTH unsigned short __##word##_as_ushort(H v) { return v.__x; }                         \
  LANELINT_BOTH H __short_as_##word(short v) { return __builtin_bit_cast(H, v); }                  \
  LANELINT_BOTH H __ushort_as_##word(unsigned short v) { return __builtin_bit_cast(H, v); }

#define LANELINT_F16_UNARY(H, H2, one, two, value)                                                 \
  LANELINT_BOTH H one(H a) {                                                                       \
    const float x = a;                                                                             \
    return value;                                                                                  \
  }                                                                                                \
  LANELINT_BOTH H2 two(H2 a) { return {one(a.x), one(a.y)}; }
#define LANELINT_F16_MATH(H, H2, name)                                                             \
  LANELINT_F16_UNARY(H, H2, h##name, h2##name, __builtin_##name##f(x))
#define LANELINT_F16_BINARY(H, H2, name, value)                                                    \
  LANELINT_BOTH H __h##name(H a, H b) {                                                            \
    const float x = a, y = b;                                                                      \
    return value;                                                                                  \
  }                                                                                                \
  LANELINT_BOTH H2 __h##name##2(H2 a, H2 b) { return {__h##name(a.x, b.x), __h##name(a.y, b.y)}; }
#define LANELINT_F16_COMPARE(H, H2, name, op)                                                      \
  LANELINT_BOTH bool __h##name(H a, H b) { return float(a) op float(b); }                          \
  LANELINT_BOTH H2 __h##name##2(H2 a, H2 b) { return {__h##name(a.x, b.x), __h##name(a.y, b.y)}; } \
  LANELINT_BOTH bool __hb##name##2(H2 a, H2 b) {                                                   \
    return __h##name(a.x, b.x) && __h##name(a.y, b.y);                                             \
  }                                                                                                \
  LANELINT_BOTH unsigned __h##name##2_mask(H2 a, H2 b) {                                           \
    return __h##name(a.x, b.x) * 0xffffu | __h##name(a.y, b.y) * 0xffff0000u;                      \
  }

#define LANELINT_F16_ARITHMETIC(H, H2)                                                             \
  LANELINT_F16_BINARY(H, H2, add, x + y)                                                           \
  LANELINT_F16_BINARY(H, H2, sub, x - y)                                                           \
  LANELINT_F16_BINARY(H, H2, mul, (x * y))                                                         \
  LANELINT_F16_BINARY(H, H2, div, x / y)                                                           \
  LANELINT_F16_BINARY(H, H2, min, __builtin_fminf(x, y))                                           \
  LANELINT_F16_BINARY(H, H2, max, __builtin_fmaxf(x, y))                                           \
  LANELINT_F16_COMPARE(H, H2, eq, ==)                                                              \
  LANELINT_F16_COMPARE(H, H2, ne, !=)                                                              \
  LANELINT_F16_COMPARE(H, H2, lt, <)                                                               \
  LANELINT_F16_COMPARE(H, H2, le, <=)                                                              \
  LANELINT_F16_COMPARE(H, H2, gt, >)                                                               \
  LANELINT_F16_COMPARE(H, H2, ge, >=)                                                              \
  LANELINT_F16_UNARY(H, H2, __hneg, __hneg2, -x)                                                   \
  LANELINT_F16_UNARY(H, H2, __habs, __habs2, __builtin_fabsf(x))                                   \
  LANELINT_F16_UNARY(H, H2, hrcp, h2rcp, 1 / x)                                                    \
  LANELINT_F16_UNARY(H, H2, hrsqrt, h2rsqrt, 1 / __builtin_sqrtf(x))                               \
  LANELINT_F16_MATH(H, H2, sqrt)                                                                   \
  LANELINT_F16_MATH(H, H2, exp)                                                                    \
  LANELINT_F16_MATH(H, H2, exp2)                                                                   \
  LANELINT_F16_MATH(H, H2, log)                                                                    \
  LANELINT_F16_MATH(H, H2, log2)                                                                   \
  LANELINT_F16_MATH(H, H2, sin)                                                                    \
  LANELINT_F16_MATH(H, H2, cos)                                                                    \
  LANELINT_F16_MATH(H, H2, tanh)                                                                   \
  LANELINT_F16_MATH(H, H2, floor)                                                                  \
  LANELINT_F16_MATH(H, H2, ceil)                                                                   \
  LANELINT_F16_MATH(H, H2, trunc)                                                                  \
  LANELINT_F16_MATH(H, H2, rint)                                                                   \
  LANELINT_BOTH H2 __h2div(H2 a, H2 b) { return __hdiv2(a, b); }                                   \
  LANELINT_BOTH H __hfma(H a, H b, H c) { return __builtin_fmaf(a, b, c); }                        \
  LANELINT_BOTH H2 __hfma2(H2 a, H2 b, H2 c) {                                                     \
    return {__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y)};                                         \
  }                                                                                                \
  LANELINT_BOTH bool __hisnan(H a) { return __builtin_isnan(float(a)); }                           \
  LANELINT_BOTH int __hisinf(H a) { return __builtin_isinf_sign(float(a)); }

#define LANELINT_F16_OPERATOR(T, op, assign, function)                                             \
  LANELINT_BOTH T operator op(const T &a, const T &b) { return function(a, b); }                   \
  LANELINT_BOTH T &operator assign(T &a, const T &b) { return a = function(a, b); }
// `pair` is empty for the scalar and 2 for the pair; `test` starts the comparisons' names.
#define LANELINT_F16_OPERATORS(T, pair, test)                                                      \
  LANELINT_F16_OPERATOR(T, +, +=, __hadd##pair)                                                    \
  LANELINT_F16_OPERATOR(T, -, -=, __hsub##pair)                                                    \
  LANELINT_F16_OPERATOR(T, *, *=, __hmul##pair)                                                    \
  LANELINT_F16_OPERATOR(T, /, /=, __hdiv##pair)                                                    \
  LANELINT_BOTH T operator+(const T &a) { return a; }                                              \
  LANELINT_BOTH T operator-(const T &a) { return __hneg##pair(a); }                                \
  LANELINT_BOTH bool operator==(const T &a, const T &b) { return test##eq##pair(a, b); }           \
  LANELINT_BOTH bool operator!=(const T &a, const T &b) { return test##ne##pair(a, b); }           \
  LANELINT_BOTH bool operator<(const T &a, const T &b) { return test##lt##pair(a, b); }            \
  LANELINT_BOTH bool operator<=(const T &a, const T &b) { return test##le##pair(a, b); }           \
  LANELINT_BOTH bool operator>(const T &a, const T &b) { return test##gt##pair(a, b); }            \
  LANELINT_BOTH bool operator>=(const T &a, const T &b) { return test##ge##pair(a, b); }

#ifdef __CUDA__
#define LANELINT_F16_SHUFFLE(T, Bits, name, Lane)                                                  \
  LANELINT_GPU T name(unsigned mask, T v, Lane lane, int width = 32) {                             \
    return __builtin_bit_cast(T, (Bits)name(mask, int(__builtin_bit_cast(Bits, v)), lane, width)); \
  }
// Bits and Native are an integer and a floating type of the size of T. A pair is added as one
// float, which gives the right access; the stand-in is analysed, never run.
#define LANELINT_F16_DEVICE(T, Bits, Native)                                                       \
  LANELINT_F16_SHUFFLE(T, Bits, __shfl_sync, int)                                                  \
  LANELINT_F16_SHUFFLE(T, Bits, __shfl_up_sync, unsigned)                                          \
  LANELINT_F16_SHUFFLE(T, Bits, __shfl_down_sync, unsigned)                                        \
  LANELINT_F16_SHUFFLE(T, Bits, __shfl_xor_sync, int)                                              \
  LANELINT_GPU T __ldg(const T *from) { return __builtin_bit_cast(T, __ldg((const Bits *)from)); } \
  LANELINT_GPU T atomicAdd(T *at, T v) {                                                           \
    return __builtin_bit_cast(                                                                     \
        T, __atomic_fetch_add((Native *)at, __builtin_bit_cast(Native, v), __ATOMIC_SEQ_CST));     \
  }
#else
#define LANELINT_F16_DEVICE(T, Bits, Native)
#endif
