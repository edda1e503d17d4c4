// Stand-in for the types of PyTorch that kernels use: 16-bit floats, accessors and atomics.
#pragma once
#pragma clang system_header

#if defined(__CUDA__) || defined(__HIP__)
#define C10_HOST_DEVICE __attribute__((host, device))
#define C10_DEVICE __attribute__((device))
#else
#define C10_HOST_DEVICE
#define C10_DEVICE
#endif
#define C10_HOST
#define C10_WARP_SIZE 32

namespace c10 {

// Only the size matters to the analysis, so both are stored as half floats.
template <int kExponentBits> struct alignas(2) Float16 {
  unsigned short x;

  Float16() = default;
  C10_HOST_DEVICE Float16(float value) : x(__builtin_bit_cast(unsigned short, _Float16(value))) {}
  C10_HOST_DEVICE operator float() const { return __builtin_bit_cast(_Float16, x); }
#ifdef __CUDA__
  using Native = std::conditional_t<kExponentBits == 5, __half, __nv_bfloat16>;
  C10_HOST_DEVICE Float16(const Native &value) : x(*(const unsigned short *)&value) {}
  template <class T, class = std::enable_if_t<std::is_same_v<T, Native>>>
  C10_HOST_DEVICE operator T() const {
    return *(const Native *)&x;
  }
#endif
  C10_HOST_DEVICE Float16 &operator+=(float other) { return *this = float(*this) + other; }
  C10_HOST_DEVICE Float16 &operator-=(float other) { return *this = float(*this) - other; }
  C10_HOST_DEVICE Float16 &operator*=(float other) { return *this = float(*this) * other; }
  C10_HOST_DEVICE Float16 &operator/=(float other) { return *this = float(*this) / other; }
};
using Half = Float16<5>;
using BFloat16 = Float16<8>;

} // namespace c10

template <int kBits>
struct std::numeric_limits<c10::Float16<kBits>> : std::numeric_limits<float> {};

namespace at {
using namespace c10;

template <class T> using opmath_type = std::conditional_t<std::is_class_v<T>, float, T>;
template <class T, bool kOnGpu>
using acc_type = std::conditional_t<std::is_integral_v<T>, int64_t, opmath_type<T>>;

template <class T> struct DefaultPtrTraits {
  using PtrType = T *;
};
template <class T> struct RestrictPtrTraits {
  using PtrType = T *__restrict__;
};

template <class T, size_t N, template <class> class Traits = DefaultPtrTraits,
          class Index = int64_t>
struct TensorAccessor {
  T *data_;
  const Index *sizes_;
  const Index *strides_;

  C10_HOST_DEVICE Index size(int axis) const { return sizes_[axis]; }
  C10_HOST_DEVICE Index stride(int axis) const { return strides_[axis]; }
  C10_HOST_DEVICE T *data() const { return data_; }
  C10_HOST_DEVICE decltype(auto) operator[](Index i) const {
    if constexpr (N == 1)
      return (data_[strides_[0] * i]);
    else
      return TensorAccessor<T, N - 1, Traits, Index>{data_ + strides_[0] * i, sizes_ + 1,
                                                     strides_ + 1};
  }
};

template <class T, size_t N, template <class> class Traits = DefaultPtrTraits,
          class Index = int64_t>
struct GenericPackedTensorAccessor {
  T *data_;
  Index sizes_[N];
  Index strides_[N];

  C10_HOST_DEVICE Index size(int axis) const { return sizes_[axis]; }
  C10_HOST_DEVICE Index stride(int axis) const { return strides_[axis]; }
  C10_HOST_DEVICE T *data() const { return data_; }
  C10_HOST_DEVICE decltype(auto) operator[](Index i) const {
    return TensorAccessor<T, N, Traits, Index>{data_, sizes_, strides_}[i];
  }
};
template <class T, size_t N, template <class> class Traits = DefaultPtrTraits,
          class Index = int64_t>
using PackedTensorAccessor = GenericPackedTensorAccessor<T, N, Traits, Index>;
template <class T, size_t N, template <class> class Traits = DefaultPtrTraits>
using PackedTensorAccessor32 = GenericPackedTensorAccessor<T, N, Traits, int32_t>;
template <class T, size_t N, template <class> class Traits = DefaultPtrTraits>
using PackedTensorAccessor64 = GenericPackedTensorAccessor<T, N, Traits, int64_t>;

template <class T> C10_HOST_DEVICE constexpr T ceil_div(T a, T b) { return (a + b - 1) / b; }
namespace cuda {
template <class T> C10_HOST_DEVICE constexpr T ATenCeilDiv(T a, T b) { return ceil_div(a, b); }
} // namespace cuda
} // namespace at

#ifdef __CUDA__
template <int kBits>
C10_DEVICE c10::Float16<kBits> atomicAdd(c10::Float16<kBits> *address, float value) {
  return float(__atomic_fetch_add((_Float16 *)address, _Float16(value), __ATOMIC_RELAXED));
}
template <class T, class Value> C10_DEVICE T gpuAtomicAdd(T *address, Value value) {
  if constexpr (std::is_class_v<T>)
    return atomicAdd(address, value);
  else
    return __atomic_fetch_add(address, T(value), __ATOMIC_RELAXED);
}
template <class T, class Value> C10_DEVICE void gpuAtomicAddNoReturn(T *address, Value value) {
  gpuAtomicAdd(address, value);
}
#endif
