// Stand-in for CUDA's complex numbers.
#pragma once

#include <math.h>
#include <vector_types.h>

#define LANELINT_COMPLEX(C, T, f)                                                                  \
  typedef T##2 C;                                                                                  \
  LANELINT_BOTH C make_##C(T re, T im) { return {re, im}; }                                        \
  LANELINT_BOTH T cuCreal##f(C a) { return a.x; }                                                  \
  LANELINT_BOTH T cuCimag##f(C a) { return a.y; }                                                  \
  LANELINT_BOTH T cuCabs##f(C a) { return hypot##f(a.x, a.y); }                                    \
  LANELINT_BOTH C cuConj##f(C a) { return {a.x, -a.y}; }                                           \
  LANELINT_BOTH C cuCadd##f(C a, C b) { return {a.x + b.x, a.y + b.y}; }                           \
  LANELINT_BOTH C cuCsub##f(C a, C b) { return {a.x - b.x, a.y - b.y}; }                           \
  LANELINT_BOTH C cuCmul##f(C a, C b) { return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x}; }   \
  LANELINT_BOTH C cuCfma##f(C a, C b, C c) { return cuCadd##f(cuCmul##f(a, b), c); }               \
  LANELINT_BOTH C cuCdiv##f(C a, C b) {                                                            \
    return cuCmul##f(cuCmul##f(a, cuConj##f(b)), {1 / (b.x * b.x + b.y * b.y), 0});                \
  }
LANELINT_COMPLEX(cuFloatComplex, float, f)
LANELINT_COMPLEX(cuDoubleComplex, double, )
#undef LANELINT_COMPLEX

typedef cuFloatComplex cuComplex;
LANELINT_BOTH cuComplex make_cuComplex(float re, float im) { return {re, im}; }
LANELINT_BOTH cuDoubleComplex cuComplexFloatToDouble(cuComplex a) { return {a.x, a.y}; }
LANELINT_BOTH cuComplex cuComplexDoubleToFloat(cuDoubleComplex a) {
  return {float(a.x), float(a.y)};
}
