// Stand-in for GLM's vectors and square matrices, which projects often keep in a submodule. They
// have GLM's sizes and its column-major order.
#pragma once
#pragma clang system_header

#include <cmath>
#include <type_traits>

#define LANELINT_GLM __attribute__((host, device)) inline

namespace glm {

template <int N, class T> struct Fields;
template <class T> struct Fields<2, T> {
  union {
    T x, r;
  };
  union {
    T y, g;
  };
};
template <class T> struct Fields<3, T> : Fields<2, T> {
  union {
    T z, b;
  };
};
template <class T> struct Fields<4, T> : Fields<3, T> {
  union {
    T w, a;
  };
};

template <int N, class T> struct vec : Fields<N, T> {
  using Scalar = T;

  vec() = default;
  LANELINT_GLM explicit vec(T all) {
    for (int i = 0; i < N; ++i)
      (*this)[i] = all;
  }
  template <int M, class U> LANELINT_GLM vec(const vec<M, U> &other, T last = 0) {
    for (int i = 0; i < N; ++i)
      (*this)[i] = i < M ? T(other[i]) : last;
  }
  template <class... U,
            class = std::enable_if_t<sizeof...(U) == N && (std::is_arithmetic_v<U> && ...)>>
  LANELINT_GLM vec(U... parts) {
    int i = 0;
    (((*this)[i++] = T(parts)), ...);
  }
  LANELINT_GLM T &operator[](int i) { return (&this->x)[i]; }
  LANELINT_GLM const T &operator[](int i) const { return (&this->x)[i]; }
};

#define LANELINT_EACH(value)                                                                       \
  {                                                                                                \
    vec<N, T> made;                                                                                \
    for (int i = 0; i < N; ++i)                                                                    \
      made[i] = value;                                                                             \
    return made;                                                                                   \
  }
#define LANELINT_VECTOR template <int N, class T> LANELINT_GLM vec<N, T>
#define LANELINT_SCALAR typename vec<N, T>::Scalar
#define LANELINT_OPERATOR(op)                                                                      \
  LANELINT_VECTOR operator op(const vec<N, T> &a, const vec<N, T> &b) LANELINT_EACH(a[i] op b[i])  \
  LANELINT_VECTOR                                                                                  \
  operator op(const vec<N, T> &a, LANELINT_SCALAR b) LANELINT_EACH(a[i] op b)                      \
  LANELINT_VECTOR                                                                                  \
  operator op(LANELINT_SCALAR a, const vec<N, T> &b) LANELINT_EACH(a op b[i])                      \
  template <int N, class T, class U>                                                               \
  LANELINT_GLM vec<N, T> &operator op## = (vec<N, T> & a, const U &b) {                            \
    return a = a op b;                                                                             \
  }
LANELINT_OPERATOR(+)
LANELINT_OPERATOR(-)
LANELINT_OPERATOR(*)
LANELINT_OPERATOR(/)
LANELINT_VECTOR operator-(const vec<N, T> &a) LANELINT_EACH(-a[i])

template <class T> LANELINT_GLM T min(T a, T b) { return b < a ? b : a; }
template <class T> LANELINT_GLM T max(T a, T b) { return a < b ? b : a; }
LANELINT_VECTOR min(const vec<N, T> &a, const vec<N, T> &b) LANELINT_EACH(min(a[i], b[i]))
LANELINT_VECTOR max(const vec<N, T> &a, const vec<N, T> &b) LANELINT_EACH(max(a[i], b[i]))
LANELINT_VECTOR min(const vec<N, T> &a, LANELINT_SCALAR b) LANELINT_EACH(min(a[i], b))
LANELINT_VECTOR max(const vec<N, T> &a, LANELINT_SCALAR b) LANELINT_EACH(max(a[i], b))
template <class T, class U> LANELINT_GLM T clamp(T a, U low, U high) {
  return min(max(a, low), high);
}
template <int N, class T> LANELINT_GLM T dot(const vec<N, T> &a, const vec<N, T> &b) {
  T sum = 0;
  for (int i = 0; i < N; ++i)
    sum += a[i] * b[i];
  return sum;
}
template <int N, class T> LANELINT_GLM T length(const vec<N, T> &a) { return ::sqrt(dot(a, a)); }
LANELINT_VECTOR normalize(const vec<N, T> &a) { return a / length(a); }
LANELINT_VECTOR cross(const vec<N, T> &a, const vec<N, T> &b)
    LANELINT_EACH(a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3])

template <int N, class T> struct Square {
  vec<N, T> columns[N];

  Square() = default;
  LANELINT_GLM explicit Square(T diagonal) {
    for (int i = 0; i < N * N; ++i)
      columns[i / N][i % N] = i / N == i % N ? diagonal : 0;
  }
  template <class... U, std::enable_if_t<sizeof...(U) == N * N, int> = 0>
  LANELINT_GLM Square(U... parts) {
    int i = 0;
    ((columns[i / N][i % N] = T(parts), ++i), ...);
  }
  template <class... U, std::enable_if_t<sizeof...(U) == N, long> = 0>
  LANELINT_GLM Square(U... given) : columns{given...} {}
  LANELINT_GLM vec<N, T> &operator[](int i) { return columns[i]; }
  LANELINT_GLM const vec<N, T> &operator[](int i) const { return columns[i]; }
};

#define LANELINT_COLUMNS(value)                                                                    \
  {                                                                                                \
    Square<N, T> made;                                                                             \
    for (int c = 0; c < N; ++c)                                                                    \
      made[c] = value;                                                                             \
    return made;                                                                                   \
  }
#define LANELINT_MATRIX template <int N, class T> LANELINT_GLM Square<N, T>
LANELINT_VECTOR rowOf(const Square<N, T> &m, int row) LANELINT_EACH(m[i][row])
LANELINT_VECTOR operator*(const Square<N, T> &m, const vec<N, T> &v)
    LANELINT_EACH(dot(rowOf(m, i), v))
LANELINT_MATRIX
transpose(const Square<N, T> &m) LANELINT_COLUMNS(rowOf(m, c))
LANELINT_MATRIX
operator*(const Square<N, T> &a, const Square<N, T> &b) LANELINT_COLUMNS(a *b[c])
LANELINT_MATRIX operator*(const Square<N, T> &a, LANELINT_SCALAR b) LANELINT_COLUMNS(a[c] * b)
LANELINT_MATRIX operator*(LANELINT_SCALAR a, const Square<N, T> &b) LANELINT_COLUMNS(a *b[c])
LANELINT_MATRIX operator+(const Square<N, T> &a, const Square<N, T> &b)
    LANELINT_COLUMNS(a[c] + b[c])
LANELINT_MATRIX operator-(const Square<N, T> &a, const Square<N, T> &b)
    LANELINT_COLUMNS(a[c] - b[c])

#define LANELINT_NAMES(N)                                                                          \
  using vec##N = vec<N, float>;                                                                    \
  using dvec##N = vec<N, double>;                                                                  \
  using ivec##N = vec<N, int>;                                                                     \
  using uvec##N = vec<N, unsigned>;                                                                \
  using mat##N = Square<N, float>;                                                                 \
  using mat##N##x##N = mat##N;
LANELINT_NAMES(2)
LANELINT_NAMES(3)
LANELINT_NAMES(4)

} // namespace glm
