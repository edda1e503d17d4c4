// Stand-in for CUDA's vector types, their make_ functions and dim3.
#pragma once
#define __VECTOR_TYPES_H__

#include <host_defines.h>

// Two and four elements are aligned to their whole size, up to 16 bytes.
#define LANELINT_VECTORS(name, T)                                                                  \
  struct name##1 { T x; };                                                                         \
  struct __align__(2 * sizeof(T)) name##2 { T x, y; };                                             \
  struct name##3 { T x, y, z; };                                                                   \
  struct __align__(sizeof(T) < 4 ? 4 * sizeof(T) : 16) name##4 { T x, y, z, w; };                  \
  LANELINT_BOTH name##1 make_##name##1(T x) { return {x}; }                                        \
  LANELINT_BOTH name##2 make_##name##2(T x, T y) { return {x, y}; }                                \
  LANELINT_BOTH name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; }                        \
  LANELINT_BOTH name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
LANELINT_VECTORS(char, signed char)
LANELINT_VECTORS(uchar, unsigned char)
LANELINT_VECTORS(short, short)
LANELINT_VECTORS(ushort, unsigned short)
LANELINT_VECTORS(int, int)
LANELINT_VECTORS(uint, unsigned)
LANELINT_VECTORS(long, long)
LANELINT_VECTORS(ulong, unsigned long)
LANELINT_VECTORS(longlong, long long)
LANELINT_VECTORS(ulonglong, unsigned long long)
LANELINT_VECTORS(float, float)
LANELINT_VECTORS(double, double)
#undef LANELINT_VECTORS

// From CUDA 13 on, the vectors of 32 bytes come with either alignment.
#define LANELINT_WIDE_VECTOR(name, bytes, T)                                                       \
  struct __align__(bytes) name##4_##bytes##a { T x, y, z, w; };                                    \
  LANELINT_BOTH name##4_##bytes##a make_##name##4_##bytes##a(T x, T y, T z, T w) {                 \
    return {x, y, z, w};                                                                           \
  }
#define LANELINT_WIDE_VECTORS(name, T)                                                             \
  LANELINT_WIDE_VECTOR(name, 16, T) LANELINT_WIDE_VECTOR(name, 32, T)
LANELINT_WIDE_VECTORS(long, long)
LANELINT_WIDE_VECTORS(ulong, unsigned long)
LANELINT_WIDE_VECTORS(longlong, long long)
LANELINT_WIDE_VECTORS(ulonglong, unsigned long long)
LANELINT_WIDE_VECTORS(double, double)
#undef LANELINT_WIDE_VECTORS
#undef LANELINT_WIDE_VECTOR

struct dim3 {
  unsigned x, y, z;
  __host__ __device__ constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1)
      : x(x), y(y), z(z) {}
  __host__ __device__ constexpr dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
  __host__ __device__ constexpr operator uint3() const { return {x, y, z}; }
};
