// Stand-in for as much of Ascend's vector API as carries pointers and sizes to the SIMT functions.
// Any other name of it is an error that lanelint excuses.
#pragma once

namespace AscendC {
enum class TPosition { GM, A1, A2, B1, B2, C1, C2, CO1, CO2, VECIN, VECOUT, VECCALC };
using QuePosition = TPosition;
enum class Hardware { GM, UB, L1, L0A, L0B, L0C };

template <class T> struct Tensor {
  template <class... A> __device__ Tensor(A...);
  template <class... A> __device__ void SetGlobalBuffer(A...);
  __device__ T *GetPhyAddr(uint64_t = 0) const;
  __device__ T GetValue(uint64_t) const;
  __device__ void SetValue(uint64_t, T) const;
  __device__ Tensor operator[](uint64_t) const;
  template <class U> __device__ Tensor<U> ReinterpretCast() const;
};
template <class T> using GlobalTensor = Tensor<T>;
template <class T> using LocalTensor = Tensor<T>;

struct TPipe {
  template <class... A> __device__ void InitBuffer(A &&...);
};
template <TPosition, auto...> struct TQue {
  template <class T> __device__ Tensor<T> AllocTensor();
  template <class T> __device__ Tensor<T> DeQue();
  template <class T> __device__ void EnQue(Tensor<T>);
  template <class T> __device__ void FreeTensor(Tensor<T>);
};
template <TPosition = TPosition::VECCALC> struct TBuf {
  template <class T> __device__ Tensor<T> Get(uint64_t = 0);
};
template <Hardware = Hardware::UB> struct LocalMemAllocator {
  template <class T, auto...> __device__ Tensor<T> Alloc(uint64_t = 0);
  template <TPosition, class T, auto...> __device__ Tensor<T> Alloc(uint64_t = 0);
};

__device__ int64_t GetBlockIdx();
__device__ int64_t GetBlockNum();
using ::printf;
} // namespace AscendC
