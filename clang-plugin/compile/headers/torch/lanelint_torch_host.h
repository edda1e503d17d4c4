// Stand-in for PyTorch's tensors and their functions. Nothing here has a body, or checks its
// arguments.
#pragma once
#pragma clang system_header

// The C++ type and the name of each type of element.
// clang-format off
#define LANELINT_SCALAR_TYPES(X) \
  X(uint8_t, Byte) X(int8_t, Char) X(int16_t, Short) X(int, Int) X(int64_t, Long) \
  X(c10::Half, Half) X(float, Float) X(double, Double) X(bool, Bool) X(c10::BFloat16, BFloat16)
// clang-format on

namespace c10 {

enum class ScalarType : int8_t {
#define X(type, name) name,
  LANELINT_SCALAR_TYPES(X)
#undef X
      Undefined
};
template <ScalarType> struct CppTypeOf;
#define X(T, name)                                                                                 \
  constexpr ScalarType k##name = ScalarType::name;                                                 \
  template <> struct CppTypeOf<k##name> {                                                          \
    using type = T;                                                                                \
  };
LANELINT_SCALAR_TYPES(X)
#undef X
constexpr ScalarType kUInt8 = kByte, kInt8 = kChar, kInt16 = kShort, kInt32 = kInt, kInt64 = kLong,
                     kFloat16 = kHalf, kFloat32 = kFloat, kFloat64 = kDouble, kF16 = kHalf,
                     kF32 = kFloat, kF64 = kDouble, kI32 = kInt, kI64 = kLong, kU8 = kByte;

enum class DeviceType : int8_t { CPU, CUDA };
constexpr DeviceType kCPU = DeviceType::CPU, kCUDA = DeviceType::CUDA;
enum class MemoryFormat : int8_t { Contiguous, Preserve, ChannelsLast, ChannelsLast3d };
using DeviceIndex = int8_t;
using std::nullopt;
using std::optional;

// Takes any argument, a list in braces too.
struct Any {
  Any() = default;
  template <class T> Any(const T &);
  Any(std::initializer_list<Any>);
};
#define LANELINT_ANY c10::Any = {}, c10::Any = {}, c10::Any = {}, c10::Any = {}, c10::Any = {}

struct Device {
  Device(Any, Any = {});
  DeviceType type() const;
  DeviceIndex index() const;
  bool is_cuda() const, is_cpu() const, operator==(Device) const, operator!=(Device) const;
};
struct DeviceGuard {
  DeviceGuard(LANELINT_ANY);
};
using OptionalDeviceGuard = DeviceGuard;

template <class T> struct ArrayRef {
  ArrayRef() = default;
  ArrayRef(std::initializer_list<T>);
  ArrayRef(const std::vector<T> &);
  const T *begin() const, *end() const, *data() const;
  T operator[](size_t) const, at(size_t) const, front() const, back() const;
  size_t size() const;
  std::vector<T> vec() const;
  bool operator==(ArrayRef) const, operator!=(ArrayRef) const, equals(ArrayRef) const;
};
using IntArrayRef = ArrayRef<int64_t>;

struct Scalar {
  Scalar(double = 0);
  template <class T> T to() const;
  float toFloat() const;
  double toDouble() const;
  int toInt() const;
  int64_t toLong() const;
};

struct TensorOptions {
  TensorOptions(Any = {});
  TensorOptions dtype(Any) const, device(Any, Any = {}) const, layout(Any) const,
      requires_grad(Any) const, memory_format(Any) const, pinned_memory(Any) const;
};
TensorOptions dtype(Any), device(Any);

#ifdef __CUDA__
namespace cuda {
struct CUDAStream {
  operator cudaStream_t() const;
  cudaStream_t stream() const;
  void synchronize() const;
};
CUDAStream getCurrentCUDAStream(Any = {}), getDefaultCUDAStream(Any = {});
using CUDAGuard = DeviceGuard;
using OptionalCUDAGuard = DeviceGuard;
using CUDAStreamGuard = DeviceGuard;
DeviceIndex current_device();
cudaDeviceProp *getCurrentDeviceProperties(), *getDeviceProperties(Any);
int warp_size();
} // namespace cuda
#endif
} // namespace c10

// The operations that are both members and free functions.
// clang-format off
#define LANELINT_TENSOR_OPERATIONS(X) \
  X(abs) X(add) X(addmm) X(arange) X(argsort) X(bmm) X(cat) X(clamp) X(clone) X(contiguous) \
  X(copy_) X(cumsum) X(detach) X(div) X(empty) X(empty_like) X(empty_strided) X(exp) X(expand) \
  X(expand_as) X(eye) X(fill_) X(flatten) X(from_blob) X(full) X(full_like) X(index) \
  X(index_select) X(matmul) X(mean) X(mm) X(mul) X(narrow) X(new_empty) X(new_full) X(new_ones) \
  X(new_zeros) X(ones) X(ones_like) X(permute) X(pow) X(rand) X(randn) X(repeat) X(reshape) \
  X(resize_) X(resize_as_) X(select) X(sigmoid) X(slice) X(softmax) X(sqrt) X(squeeze) X(stack) \
  X(sub) X(sum) X(t) X(tanh) X(tensor) X(to) X(toType) X(transpose) X(type_as) X(unsqueeze) \
  X(view) X(view_as) X(zero_) X(zeros) X(zeros_like)
// clang-format on

namespace at {

struct TensorType {
  operator ScalarType() const;
  ScalarType scalarType() const;
  bool is_cuda() const;
};

struct Tensor {
  void *impl_ = nullptr;

  int64_t size(int64_t) const, stride(int64_t) const, numel() const, dim() const,
      ndimension() const, element_size() const, itemsize() const, nbytes() const,
      get_device() const;
  IntArrayRef sizes() const, strides() const;
  bool defined() const, is_cuda() const, is_cpu() const, is_floating_point() const,
      requires_grad() const, is_contiguous(MemoryFormat = {}) const;
  ScalarType scalar_type() const, dtype() const;
  TensorType type() const;
  Device device() const;
  TensorOptions options() const;
  void *data_ptr() const, *mutable_data_ptr() const;
  const void *const_data_ptr() const;
  template <class T> T *data_ptr() const;
  template <class T> T *data() const;
  template <class T> T *mutable_data_ptr() const;
  template <class T> const T *const_data_ptr() const;
  template <class T> T item() const;
  Scalar item() const;
  template <class T, size_t N> TensorAccessor<T, N> accessor() const;
  template <class T, size_t N, template <class> class Traits = DefaultPtrTraits,
            class Index = int64_t>
  PackedTensorAccessor<T, N, Traits, Index> packed_accessor() const;
  template <class T, size_t N, template <class> class Traits = DefaultPtrTraits>
  PackedTensorAccessor32<T, N, Traits> packed_accessor32() const;
  template <class T, size_t N, template <class> class Traits = DefaultPtrTraits>
  PackedTensorAccessor64<T, N, Traits> packed_accessor64() const;
  Tensor operator[](Any) const, operator+(Any) const, operator-(Any) const, operator*(Any) const
      ,
      operator/(Any) const, operator-() const, cpu() const, cuda() const;
#define X(name) Tensor name(LANELINT_ANY) const;
  LANELINT_TENSOR_OPERATIONS(X)
#undef X
};
using TensorBase = Tensor;
using TensorList = ArrayRef<Tensor>;
Device device_of(Any);

#define X(name) Tensor name(LANELINT_ANY);
LANELINT_TENSOR_OPERATIONS(X)
#undef X

#ifdef __CUDA__
namespace cuda {
using namespace c10::cuda;
}
#endif
} // namespace at

namespace torch {
using namespace at;
namespace cuda = at::cuda;

// What a module or a library is given to register its functions with.
struct Library {
  template <class... Rest> Library &def(const Rest &...);
  template <class... Rest> Library &impl(const Rest &...);
  std::string &doc();
};
} // namespace torch

namespace pybind11 {
struct arg {
  arg(const char *);
  arg &operator=(c10::Any);
};
} // namespace pybind11
namespace py = pybind11;

#if !__has_include(<Python.h>)
struct PyObject;
struct PyMethodDef;
struct PyModuleDef {
  int m_base;
  const char *m_name, *m_doc;
  long m_size;
  PyMethodDef *m_methods;
};
#define PyModuleDef_HEAD_INIT 0
PyObject *PyModule_Create(PyModuleDef *);
#endif
