// Stand-in for Ascend's vector API for C++: tensors, their memory and their copies. A name of it
// that is not here is an error that lanelint passes over.
#pragma once
#pragma clang system_header

#include <c_api/asc_simd.h>

namespace AscendC {
enum class TPosition { GM, A1, A2, B1, B2, C1, C2, CO1, CO2, VECIN, VECOUT, VECCALC };
using QuePosition = TPosition;
enum class Hardware { GM, UB, L1, L0A, L0B, L0C };
enum class HardEvent {
  S_V,
  S_MTE2,
  S_MTE3,
  V_S,
  V_V,
  V_MTE2,
  V_MTE3,
  MTE2_S,
  MTE2_V,
  MTE2_MTE3,
  MTE3_S,
  MTE3_V,
  MTE3_MTE2,
  MTE2_MTE2,
  MTE3_MTE3,
};
enum class RoundMode {
  CAST_NONE,
  CAST_RINT,
  CAST_FLOOR,
  CAST_CEIL,
  CAST_ROUND,
  CAST_TRUNC,
  CAST_ODD,
  UNKNOWN
};
enum class CMPMODE { LT, GT, EQ, LE, GE, NE };
enum class SELMODE { VSEL_CMPMASK_SPR, VSEL_TENSOR_SCALAR_MODE, VSEL_TENSOR_TENSOR_MODE };
enum class MemDsbT { ALL, DDR, UB, SEQ };
enum class CacheMode { CACHE_MODE_DISABLE, CACHE_MODE_NORMAL };
enum class ReduceType { SUM, MAX, MIN };
enum class MaskMode { NORMAL, COUNTER };
enum class CacheLine { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum class DcciDst { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };
enum class SpecialPurposeReg { AR };
constexpr uint64_t MASK_PLACEHOLDER = 0;
constexpr uint32_t ONE_BLK_SIZE = 32;
template <class T, class U> using IsSameType = std::is_same<T, U>;
template <bool Holds, class T, class U> using Conditional = std::conditional<Holds, T, U>;

template <class T, bool IsLocal> struct Tensor {
  T *at = nullptr;
  uint64_t count = 0;

  Tensor() = default;
  __device__ Tensor(T *first, uint64_t elements) : at(first), count(elements) {}
  // Each position outside the unified buffer has addresses of its own.
  __device__ Tensor(TPosition position, uint32_t offset, uint32_t elements)
      : at((T *)(__lanelint::unifiedBuffer + offset +
                 (position < TPosition::VECIN ? (uint64_t)position << 24 : 0))),
        count(elements) {
    __lanelint::note(__lanelint::Buffer, at, count * sizeof(T));
  }
  template <class U> __device__ void SetGlobalBuffer(U *first, uint64_t elements = 0) {
    at = (T *)first;
    count = elements;
  }
  template <class... Rest> __device__ void SetL2CacheHint(Rest...) const {}
  __device__ uint64_t GetSize() const { return count; }
  __device__ void SetSize(uint64_t elements) { count = elements; }
  __device__ T *GetPhyAddr(uint64_t index = 0) const { return at + index; }
  __device__ T GetValue(uint64_t index) const { return at[index]; }
  __device__ void SetValue(uint64_t index, T value) const { at[index] = value; }
  __device__ T &operator()(uint64_t index) const { return at[index]; }
  __device__ Tensor operator[](uint64_t index) const { return {at + index, count - index}; }
  template <class U> __device__ Tensor<U, IsLocal> ReinterpretCast() const {
    return {(U *)at, count * sizeof(T) / sizeof(U)};
  }
};
template <class T> using GlobalTensor = Tensor<T, false>;
template <class T> using LocalTensor = Tensor<T, true>;

// All the buffers of a queue are taken to be one.
struct Storage {
  char *at;
  uint64_t bytes;

  __device__ void reserve(uint64_t size) {
    at = __lanelint::reserve();
    bytes = size;
    __lanelint::note(__lanelint::Buffer, at, bytes);
  }
  template <class T> __device__ LocalTensor<T> Get(uint64_t = 0) const {
    return {(T *)at, bytes / sizeof(T)};
  }
  template <class T> __device__ LocalTensor<T> GetWithOffset(uint64_t count, uint64_t from) const {
    return {(T *)(at + from), count};
  }
  template <class T> __device__ LocalTensor<T> AllocTensor() const { return Get<T>(); }
  template <class T> __device__ LocalTensor<T> DeQue() const { return Get<T>(); }
  template <class T> __device__ void EnQue(const LocalTensor<T> &) const {}
  template <class T> __device__ void FreeTensor(const LocalTensor<T> &) const {}
};
template <TPosition, auto...> struct TQue : Storage {};
template <TPosition, TPosition, auto...> struct TQueBind : Storage {};
template <TPosition = TPosition::VECCALC> struct TBuf : Storage {};
struct TPipe {
  __device__ void InitBuffer(Storage &buffer, uint64_t bytes) { buffer.reserve(bytes); }
  __device__ void InitBuffer(Storage &queue, unsigned, uint64_t bytes) { queue.reserve(bytes); }
  __device__ int FetchEventID(HardEvent);
  template <HardEvent> __device__ int AllocEventID();
  template <HardEvent> __device__ void ReleaseEventID(int);
  __device__ void Reset(), Destroy();
};
template <Hardware = Hardware::UB> struct LocalMemAllocator {
  template <class T, uint64_t Count = 0> __device__ LocalTensor<T> Alloc(uint64_t count = Count) {
    Storage storage;
    storage.reserve(count * sizeof(T));
    return storage.Get<T>();
  }
  template <TPosition, class T, uint64_t Count = 0>
  __device__ LocalTensor<T> Alloc(uint64_t count = Count) {
    return Alloc<T>(count);
  }
};

template <class Length> struct CopyShape {
  uint16_t blockCount = 1;
  Length blockLen = 0;
  int64_t srcStride = 0, dstStride = 0;
  uint32_t rsv = 0;

  CopyShape() = default;
  __device__ CopyShape(uint16_t rows, Length length, int64_t fromGap, int64_t toGap, uint32_t = 0)
      : blockCount(rows), blockLen(length), srcStride(fromGap), dstStride(toGap) {}
};
using DataCopyParams = CopyShape<uint16_t>;
using DataCopyExtParams = CopyShape<uint32_t>;
template <class T> struct DataCopyPadExtParams {
  bool isPad = false;
  uint8_t leftPadding = 0, rightPadding = 0;
  T paddingValue{};

  DataCopyPadExtParams() = default;
  __device__ DataCopyPadExtParams(bool pads, uint8_t left, uint8_t right, T value)
      : isPad(pads), leftPadding(left), rightPadding(right), paddingValue(value) {}
};
using DataCopyPadParams = DataCopyPadExtParams<uint64_t>;

template <class T, bool ToLocal, bool FromLocal>
LANELINT_GPU void DataCopy(const Tensor<T, ToLocal> &to, const Tensor<T, FromLocal> &from,
                           uint32_t count) {
  if constexpr (ToLocal && FromLocal)
    asc_copy_ub2ub(to.at, from.at, count * sizeof(T));
  else if constexpr (ToLocal)
    asc_copy_gm2ub(to.at, from.at, count * sizeof(T));
  else
    asc_copy_ub2gm(to.at, from.at, count * sizeof(T));
}
template <class T, bool ToLocal, bool FromLocal>
LANELINT_GPU void DataCopy(const Tensor<T, ToLocal> &to, const Tensor<T, FromLocal> &from,
                           const DataCopyParams &) {
  __lanelint::touchAligned(ToLocal ? to.at : from.at);
  __lanelint::note(__lanelint::Unknown, ToLocal ? from.at : to.at);
}
// Each row starts at a multiple of 32 bytes, and only the gaps in global memory count in bytes.
template <class T, auto..., class U = T, class Length = uint32_t>
LANELINT_GPU void DataCopyPad(const LocalTensor<T> &to, const GlobalTensor<T> &from,
                              const CopyShape<Length> &shape,
                              const DataCopyPadExtParams<U> &padding) {
  __lanelint::copy(true, to.at, from.at, sizeof(T), shape.blockLen, shape.blockCount,
                   ((shape.blockLen + 31) / 32 + shape.dstStride) * 32,
                   shape.blockLen + shape.srcStride);
  if (padding.leftPadding != 0 || padding.rightPadding != 0)
    __lanelint::note(__lanelint::Unknown, to.at);
}
template <class T, auto..., class Length = uint32_t>
LANELINT_GPU void DataCopyPad(const GlobalTensor<T> &to, const LocalTensor<T> &from,
                              const CopyShape<Length> &shape) {
  __lanelint::copy(false, from.at, to.at, sizeof(T), shape.blockLen, shape.blockCount,
                   ((shape.blockLen + 31) / 32 + shape.srcStride) * 32,
                   shape.blockLen + shape.dstStride);
}

LANELINT_GPU int64_t GetBlockIdx() { return block_idx; }
LANELINT_GPU int64_t GetBlockNum() { return block_num; }
__device__ int64_t GetSubBlockIdx(), GetSystemCycle();
__host__ __device__ constexpr uint32_t GetVecLen() { return __lanelint::kVectorBytes; }
__host__ __device__ constexpr uint32_t GetDataBlockSizeInBytes() { return ONE_BLK_SIZE; }
__host__ __device__ constexpr int64_t CeilDivision(int64_t a, int64_t b) { return (a + b - 1) / b; }
__host__ __device__ constexpr int64_t DivCeil(int64_t a, int64_t b) { return CeilDivision(a, b); }
__host__ __device__ constexpr int64_t Ceil(int64_t a, int64_t b) { return CeilDivision(a, b); }
__host__ __device__ constexpr int64_t AlignUp(int64_t a, int64_t b) { return Ceil(a, b) * b; }
using ::printf;

LANELINT_EACH(LANELINT_COMMAND, InitSocState, SetFlag, WaitFlag, PipeBarrier, SyncAll, DumpTensor)
LANELINT_EACH(LANELINT_COMMAND, DataSyncBarrier, SetAtomicAdd, SetAtomicNone, DisableDmaAtomic)
LANELINT_EACH(LANELINT_COMMAND, SetVectorMask, SetMaskNorm, SetMaskCount, ResetMask)
LANELINT_EACH(LANELINT_COMMAND, PRINTF, SetPadValue, CrossCoreSetFlag, CrossCoreWaitFlag)
LANELINT_EACH(LANELINT_COMMAND, DataCacheCleanAndInvalid, ReleaseMutexID)
__device__ uint8_t AllocMutexID();
namespace Mutex {
LANELINT_EACH(LANELINT_COMMAND, Lock, Unlock)
} // namespace Mutex

template <class T> LANELINT_GPU void operateOn(const LocalTensor<T> &tensor) {
  __lanelint::touchAligned(tensor.at);
}
template <class T> LANELINT_GPU void operateOn(const T &) {}
// An operation on whole tensors, which must all be aligned.
#define LANELINT_ALIGNED(name)                                                                     \
  LANELINT_DEFINE(                                                                                 \
      name, (const Operands &...operands), { (operateOn(operands), ...); }, class... Operands)

// The operations that registers have too. A scalar operand may be any element of a tensor.
#define LANELINT_ELEMENTWISE(aligned, other)                                                       \
  LANELINT_EACH(aligned, Add, Sub, Mul, Div, Max, Min, And, Or)                                    \
  LANELINT_EACH(aligned, Abs, Exp, Ln, Log, Sqrt, Relu, Not, Cast)                                 \
  LANELINT_EACH(other, Adds, Muls, Maxs, Mins, Axpy, MulAddDst, LeakyRelu, Xor)                    \
  LANELINT_EACH(other, Duplicate, Select, Compare, Compares, Gather, Scatter)                      \
  LANELINT_EACH(other, ShiftLeft, ShiftRight, Interleave, DeInterleave)
LANELINT_ELEMENTWISE(LANELINT_ALIGNED, LANELINT_COMMAND)
LANELINT_EACH(LANELINT_COMMAND, ReduceSum, ReduceMax, ReduceMin, Rsqrt, Reciprocal, Tanh, Brcb)
LANELINT_EACH(LANELINT_COMMAND, CompareScalar, CreateVecIndex, Transpose, Copy)
LANELINT_EACH(LANELINT_COMMAND, AddRelu, SubRelu, Fma, Sigmoid, Gelu, Swish, Erf, GatherMask)
LANELINT_EACH(LANELINT_COMMAND, WholeReduceSum, WholeReduceMax, WholeReduceMin, ReduceRepeat)
LANELINT_EACH(LANELINT_COMMAND, BlockReduceSum, BlockReduceMax, BlockReduceMin, ReduceDataBlock)

// Their forms with a mask, a number of repeats and strides. The strides may come in braces.
struct RepeatParams {
  template <class... Values> __device__ RepeatParams(Values...) {}
  uint32_t dstBlkStride, srcBlkStride, src0BlkStride, src1BlkStride;
  uint32_t dstRepStride, srcRepStride, src0RepStride, src1RepStride;
};
using UnaryRepeatParams = RepeatParams;
using BinaryRepeatParams = RepeatParams;
using BrcbRepeatParams = RepeatParams;
#define LANELINT_REPEATED(name, ...)                                                               \
  LANELINT_DECLARE(name, (const To &, const From &, __VA_ARGS__, const RepeatParams &), class To,  \
                   class From, class A)
#define LANELINT_UNARY(name) LANELINT_REPEATED(name, const A &, int)
#define LANELINT_BINARY(name) LANELINT_REPEATED(name, const A &, __lanelint::Any, int)
LANELINT_REPEATED(Brcb, A)
LANELINT_EACH(LANELINT_UNARY, Abs, Exp, Ln, Sqrt, Rsqrt, Relu, Reciprocal, Copy)
LANELINT_EACH(LANELINT_BINARY, Add, Sub, Mul, Div, Max, Min, And, Or)
LANELINT_EACH(LANELINT_BINARY, Adds, Muls, Maxs, Mins, Axpy, LeakyRelu, Cast)
} // namespace AscendC

__device__ AscendC::TPipe *GetTPipePtr();
#define ascendc_assert(holds, ...) assert(holds)

#include <lanelint_registers.h>
