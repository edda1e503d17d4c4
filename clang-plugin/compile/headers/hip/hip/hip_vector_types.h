// Stand-in for HIP's vector types, which unlike CUDA's have constructors and arithmetic.
#pragma once

#include <hip/hip_common.h>
#include <type_traits>

template <class T, unsigned N> struct HIP_vector_type;

template <class T> struct HIP_vector_type<T, 1> {
  T x;
  HIP_vector_type() = default;
  LANELINT_BOTH constexpr HIP_vector_type(T x) : x(x) {}
};
template <class T> struct __align__(2 * sizeof(T)) HIP_vector_type<T, 2> {
  T x, y;
  HIP_vector_type() = default;
  LANELINT_BOTH constexpr HIP_vector_type(T all) : x(all), y(all) {}
  template <class A, class B> LANELINT_BOTH constexpr HIP_vector_type(A x, B y) : x(x), y(y) {}
};
template <class T> struct HIP_vector_type<T, 3> {
  T x, y, z;
  HIP_vector_type() = default;
  LANELINT_BOTH constexpr HIP_vector_type(T all) : x(all), y(all), z(all) {}
  template <class A, class B, class C>
  LANELINT_BOTH constexpr HIP_vector_type(A x, B y, C z) : x(x), y(y), z(z) {}
};
template <class T> struct __align__(4 * sizeof(T)) HIP_vector_type<T, 4> {
  T x, y, z, w;
  HIP_vector_type() = default;
  LANELINT_BOTH constexpr HIP_vector_type(T all) : x(all), y(all), z(all), w(all) {}
  template <class A, class B, class C, class D>
  LANELINT_BOTH constexpr HIP_vector_type(A x, B y, C z, D w) : x(x), y(y), z(z), w(w) {}
};

namespace __lanelint {
template <class T, class F>
LANELINT_BOTH HIP_vector_type<T, 1> zip(HIP_vector_type<T, 1> a, HIP_vector_type<T, 1> b, F f) {
  return {f(a.x, b.x)};
}
template <class T, class F>
LANELINT_BOTH HIP_vector_type<T, 2> zip(HIP_vector_type<T, 2> a, HIP_vector_type<T, 2> b, F f) {
  return {f(a.x, b.x), f(a.y, b.y)};
}
template <class T, class F>
LANELINT_BOTH HIP_vector_type<T, 3> zip(HIP_vector_type<T, 3> a, HIP_vector_type<T, 3> b, F f) {
  return {f(a.x, b.x), f(a.y, b.y), f(a.z, b.z)};
}
template <class T, class F>
LANELINT_BOTH HIP_vector_type<T, 4> zip(HIP_vector_type<T, 4> a, HIP_vector_type<T, 4> b, F f) {
  return {f(a.x, b.x), f(a.y, b.y), f(a.z, b.z), f(a.w, b.w)};
}
template <class U, class V>
using IfNumber = typename std::enable_if<std::is_arithmetic<U>::value, V>::type;
} // namespace __lanelint

#define LANELINT_OPERATOR(op)                                                                      \
  template <class T, unsigned N>                                                                   \
  LANELINT_BOTH HIP_vector_type<T, N> operator op(HIP_vector_type<T, N> a,                         \
                                                  HIP_vector_type<T, N> b) {                       \
    return __lanelint::zip(a, b, [](T p, T q) { return T(p op q); });                              \
  }                                                                                                \
  template <class T, unsigned N, class U>                                                          \
  LANELINT_BOTH __lanelint::IfNumber<U, HIP_vector_type<T, N>> operator op(                        \
      HIP_vector_type<T, N> a, U b) {                                                              \
    return a op HIP_vector_type<T, N>(b);                                                          \
  }                                                                                                \
  template <class T, unsigned N, class U>                                                          \
  LANELINT_BOTH __lanelint::IfNumber<U, HIP_vector_type<T, N>> operator op(                        \
      U a, HIP_vector_type<T, N> b) {                                                              \
    return HIP_vector_type<T, N>(a) op b;                                                          \
  }                                                                                                \
  template <class T, unsigned N, class U>                                                          \
  LANELINT_BOTH HIP_vector_type<T, N> &operator op## = (HIP_vector_type<T, N> & a, U b) {          \
    return a = a op b;                                                                             \
  }
LANELINT_OPERATOR(+)
LANELINT_OPERATOR(-)
LANELINT_OPERATOR(*)
LANELINT_OPERATOR(/)
LANELINT_OPERATOR(&)
LANELINT_OPERATOR(|)
LANELINT_OPERATOR(^)
#undef LANELINT_OPERATOR
template <class T, unsigned N>
LANELINT_BOTH HIP_vector_type<T, N> operator-(HIP_vector_type<T, N> a) {
  return 0 - a;
}
template <class T, unsigned N>
LANELINT_BOTH bool operator==(HIP_vector_type<T, N> a, HIP_vector_type<T, N> b) {
  bool same = true;
  __lanelint::zip(a, b, [&](T p, T q) { return T(same &= p == q); });
  return same;
}
template <class T, unsigned N>
LANELINT_BOTH bool operator!=(HIP_vector_type<T, N> a, HIP_vector_type<T, N> b) {
  return !(a == b);
}

#define LANELINT_VECTORS(name, T)                                                                  \
  using name##1 = HIP_vector_type<T, 1>;                                                           \
  using name##2 = HIP_vector_type<T, 2>;                                                           \
  using name##3 = HIP_vector_type<T, 3>;                                                           \
  using name##4 = HIP_vector_type<T, 4>;                                                           \
  LANELINT_BOTH name##1 make_##name##1(T x) { return {x}; }                                        \
  LANELINT_BOTH name##2 make_##name##2(T x, T y) { return {x, y}; }                                \
  LANELINT_BOTH name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; }                        \
  LANELINT_BOTH name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
LANELINT_VECTORS(char, char)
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

struct dim3 {
  unsigned x, y, z;
  __host__ __device__ constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1)
      : x(x), y(y), z(z) {}
};
