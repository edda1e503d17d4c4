// Device functions that Clang's own CUDA headers leave to the toolkit.
#pragma once

// Clang supplies min and max for two ints.
#define LANELINT_MIN_MAX(R, A, B)                                                                  \
  static LANELINT_GPU R min(A a, B b) { return __builtin_elementwise_min((R)a, (R)b); }            \
  static LANELINT_GPU R max(A a, B b) { return __builtin_elementwise_max((R)a, (R)b); }
#define LANELINT_MIXED(R, Other)                                                                   \
  LANELINT_MIN_MAX(R, R, R) LANELINT_MIN_MAX(R, R, Other) LANELINT_MIN_MAX(R, Other, R)
LANELINT_MIN_MAX(long, long, long)
LANELINT_MIN_MAX(long long, long long, long long)
LANELINT_MIN_MAX(float, float, float)
LANELINT_MIXED(unsigned, int)
LANELINT_MIXED(unsigned long, long)
LANELINT_MIXED(unsigned long long, long long)
LANELINT_MIXED(double, float)
#undef LANELINT_MIXED
#undef LANELINT_MIN_MAX

#define LANELINT_FLOAT_OVERLOAD(name)                                                              \
  static LANELINT_GPU float name(float x) { return name##f(x); }
LANELINT_FLOAT_OVERLOAD(rsqrt)
LANELINT_FLOAT_OVERLOAD(rcbrt)
LANELINT_FLOAT_OVERLOAD(sinpi)
LANELINT_FLOAT_OVERLOAD(cospi)
LANELINT_FLOAT_OVERLOAD(exp10)
LANELINT_FLOAT_OVERLOAD(erfinv)
LANELINT_FLOAT_OVERLOAD(erfcinv)
LANELINT_FLOAT_OVERLOAD(normcdf)
LANELINT_FLOAT_OVERLOAD(normcdfinv)
#undef LANELINT_FLOAT_OVERLOAD
static LANELINT_GPU void sincos(float x, float *s, float *c) { sincosf(x, s, c); }
static LANELINT_GPU void sincospi(float x, float *s, float *c) { sincospif(x, s, c); }
static LANELINT_GPU float saturate(float x) { return __saturatef(x); }

#define LANELINT_REDUCE(name, T, builtin)                                                          \
  LANELINT_GPU T __reduce_##name##_sync(unsigned mask, T value) {                                  \
    return __nvvm_redux_sync_##builtin(value, mask);                                               \
  }
LANELINT_REDUCE(add, int, add)
LANELINT_REDUCE(min, int, min)
LANELINT_REDUCE(max, int, max)
LANELINT_REDUCE(add, unsigned, add)
LANELINT_REDUCE(min, unsigned, umin)
LANELINT_REDUCE(max, unsigned, umax)
LANELINT_REDUCE(and, unsigned, and)
LANELINT_REDUCE(or, unsigned, or)
LANELINT_REDUCE(xor, unsigned, xor)
#undef LANELINT_REDUCE

template <class T> LANELINT_GPU unsigned __match_any_sync(unsigned mask, T value) {
  long long bits = 0;
  __builtin_memcpy(&bits, &value, sizeof value);
  return __nvvm_match_any_sync_i64(mask, bits);
}
template <class T> LANELINT_GPU unsigned __match_all_sync(unsigned mask, T value, int *same) {
  *same = __match_any_sync(mask, value) == mask;
  return *same ? mask : 0;
}

#define LANELINT_ADDRESS_SPACE(name, Name, test, number)                                           \
  LANELINT_GPU unsigned __is##Name(const void *p) { return __nvvm_isspacep_##test(p); }            \
  LANELINT_GPU size_t __cvta_generic_to_##name(const void *p) {                                    \
    return (size_t)(const void __attribute__((address_space(number))) *)p;                         \
  }                                                                                                \
  LANELINT_GPU void *__cvta_##name##_to_generic(size_t at) {                                       \
    return (void *)(void __attribute__((address_space(number))) *)at;                              \
  }
LANELINT_ADDRESS_SPACE(global, Global, global, 1)
LANELINT_ADDRESS_SPACE(shared, Shared, shared, 3)
LANELINT_ADDRESS_SPACE(constant, Constant, const, 4)
LANELINT_ADDRESS_SPACE(local, Local, local, 5)
#undef LANELINT_ADDRESS_SPACE

#define LANELINT_DOT(T, Bytes)                                                                     \
  LANELINT_GPU T __dp4a(Bytes a, Bytes b, T sum) {                                                 \
    return sum + a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;                                    \
  }                                                                                                \
  LANELINT_GPU T __dp4a(T a, T b, T sum) {                                                         \
    return __dp4a(__builtin_bit_cast(Bytes, a), __builtin_bit_cast(Bytes, b), sum);                \
  }
LANELINT_DOT(int, char4)
LANELINT_DOT(unsigned, uchar4)
#undef LANELINT_DOT

LANELINT_GPU void __nanosleep(unsigned time) { asm volatile("nanosleep.u32 %0;" ::"r"(time)); }
LANELINT_GPU void cudaGridDependencySynchronize() {
  asm volatile("griddepcontrol.wait;" ::: "memory");
}
LANELINT_GPU void cudaTriggerProgrammaticLaunchCompletion() {
  asm volatile("griddepcontrol.launch_dependents;");
}
