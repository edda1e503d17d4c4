// The part of kernel_operator.h that works on vector registers.
#pragma once
#pragma clang system_header

namespace AscendC {
namespace Reg {
enum class MaskPattern {
  ALL,
  VL1,
  VL2,
  VL3,
  VL4,
  VL8,
  VL16,
  VL32,
  VL64,
  VL128,
  M3,
  M4,
  H,
  Q,
  ALLF
};
enum class PostLiteral { POST_MODE_NORMAL, POST_MODE_UPDATE };
enum class DataCopyMode { DATA_BLOCK_COPY };
enum class MaskMergeMode { UNKNOWN, MERGING, ZEROING };
enum class MemType { VEC_STORE, VEC_LOAD, VEC_ALL, SCALAR_STORE, SCALAR_LOAD, SCALAR_ALL };
using AscendC::ReduceType;
enum class HistogramsBinType { BIN0, BIN1 };
enum class HistogramsType { FREQUENCY, ACCUMULATE };
enum class RegLayout { UNKNOWN, ZERO, ONE, TWO, THREE };
enum class SatMode { UNKNOWN, NO_SAT, SAT };
enum class HighLowPart { LOWEST, HIGHEST };
enum class GatherMaskMode { NO_STORE_REG, STORE_REG };
enum class PairReduce { SUM };
enum class MaskDist { DIST_NORM, DIST_US, DIST_DS, DIST_PACK };
// Whole vectors come first, then the ways that need less than 32 bytes' alignment.
enum class LoadDist {
  DIST_NORM,
  DIST_BRC_B8,
  DIST_BRC_B16,
  DIST_BRC_B32,
  DIST_E2B_B16,
  DIST_E2B_B32,
  DIST_BLK,
  DIST_US_B8,
  DIST_US_B16,
  DIST_DS_B8,
  DIST_DS_B16,
  DIST_DINTLV_B8,
  DIST_DINTLV_B16,
  DIST_DINTLV_B32,
  DIST_UNPACK_B8,
  DIST_UNPACK_B16,
  DIST_UNPACK_B32,
  DIST_UNPACK4_B8,
};
enum class StoreDist {
  DIST_NORM,
  DIST_NORM_B8,
  DIST_NORM_B16,
  DIST_NORM_B32,
  DIST_FIRST_ELEMENT_B8,
  DIST_FIRST_ELEMENT_B16,
  DIST_FIRST_ELEMENT_B32,
  DIST_PACK_B16,
  DIST_PACK_B32,
  DIST_PACK_B64,
  DIST_PACK4_B32,
  DIST_INTLV_B8,
  DIST_INTLV_B16,
  DIST_INTLV_B32,
};
struct CastTrait {
  RegLayout layoutMode;
  SatMode satMode;
  MaskMergeMode mrgMode;
  RoundMode roundMode;
};
struct RegTrait {
  int REG_NUM;
};
inline constexpr RegTrait RegTraitNumOne{1}, RegTraitNumTwo{2};

template <class T, const RegTrait &Trait = RegTraitNumOne>
using RegTensor = __lanelint::Register<T, Trait.REG_NUM>;
using MaskReg = __lanelint::Mask;
using AddrReg = __lanelint::AddressRegister;
using UnalignReg = __lanelint::UnalignedRegister;
using UnalignRegForLoad = UnalignReg;
using UnalignRegForStore = UnalignReg;

template <class T, MaskPattern Pattern = MaskPattern::ALL, const RegTrait & = RegTraitNumOne>
LANELINT_GPU MaskReg CreateMask() {
  return __lanelint::maskOf((unsigned)Pattern, sizeof(T));
}
template <class T, const RegTrait &Trait = RegTraitNumOne, class Count>
LANELINT_GPU MaskReg UpdateMask(Count &count) {
  return __lanelint::takeMask(count, sizeof(T) / Trait.REG_NUM);
}
template <class T, class... Rest> __device__ AddrReg CreateAddrReg(Rest...);

template <class T = void, LoadDist Dist = LoadDist::DIST_NORM, class Lanes, class U>
LANELINT_GPU void LoadAlign(Lanes &to, U *from) {
  if constexpr (Dist == LoadDist::DIST_NORM)
    __lanelint::loadAligned(to, from);
  else if constexpr (Dist < LoadDist::DIST_BLK)
    __lanelint::note(__lanelint::Unknown, from);
  else
    __lanelint::touchAligned(from);
}
template <class T, PostLiteral, LoadDist Dist = LoadDist::DIST_NORM, class Lanes, class U>
LANELINT_GPU void LoadAlign(Lanes &to, U *&from, int32_t step) {
  LoadAlign<T, Dist>(to, from);
  from += step;
}
template <class T = void, StoreDist Dist = StoreDist::DIST_NORM, class U, class Lanes>
LANELINT_GPU void StoreAlign(U *to, const Lanes &from, MaskReg mask) {
  if constexpr (Dist <= StoreDist::DIST_NORM_B32)
    __lanelint::storeAligned(to, from, mask);
  else if constexpr (Dist < StoreDist::DIST_PACK_B16)
    __lanelint::note(__lanelint::Unknown, to);
  else
    __lanelint::touchAligned(to);
}
template <class T, PostLiteral, StoreDist Dist = StoreDist::DIST_NORM, class U, class Lanes>
LANELINT_GPU void StoreAlign(U *&to, const Lanes &from, int32_t step, MaskReg mask) {
  StoreAlign<T, Dist>(to, from, mask);
  to += step;
}
template <class T = void, class Lanes, class U> LANELINT_GPU void Load(Lanes &to, U *from) {
  asc_load(to, from);
}
template <class T = void, class U, class... Rest>
LANELINT_GPU void Store(U *to, const Rest &...rest) {
  asc_store(to, rest...);
}

// The forms that take an address register, a stride in blocks, two registers, or a mask as data.
#define LANELINT_FORM(name, ...)                                                                   \
  template <class T = void, auto..., class Lanes, class U> __device__ void name(__VA_ARGS__);
LANELINT_FORM(LoadAlign, Lanes &, U *, AddrReg)
LANELINT_FORM(LoadAlign, Lanes &, Lanes &, U *)
LANELINT_FORM(LoadAlign, Lanes &, Lanes &, U *&, int32_t)
LANELINT_FORM(LoadAlign, Lanes &, U *, uint32_t, const MaskReg &)
LANELINT_FORM(LoadAlign, Lanes &, U *&, uint32_t, uint32_t, const MaskReg &)
LANELINT_FORM(StoreAlign, U *, const Lanes &)
LANELINT_FORM(StoreAlign, U *, const Lanes &, AddrReg, const MaskReg &)
LANELINT_FORM(StoreAlign, U *, const Lanes &, const Lanes &, const MaskReg &)
LANELINT_FORM(StoreAlign, U *&, const Lanes &, uint32_t, uint32_t, const MaskReg &)
#undef LANELINT_FORM
template <class T, DataCopyMode, class U, class Lanes>
__device__ void StoreAlign(U *, const Lanes &, uint32_t, const MaskReg &);
template <class T, MaskDist, class U> __device__ void LoadAlign(MaskReg &, U *);
LANELINT_EACH(LANELINT_UPDATE, LoadUnAlignPre, LoadUnAlign, StoreUnAlign, StoreUnAlignPost)

#define LANELINT_REDUCTION(name, ...)                                                              \
  template <__VA_ARGS__ class T = void, class U = void, MaskMergeMode = MaskMergeMode::ZEROING,    \
            class Lanes, class From>                                                               \
  LANELINT_GPU void name(Lanes &to, const From &from, MaskReg mask) {                              \
    __lanelint::reduce(to, from, mask);                                                            \
  }
LANELINT_REDUCTION(Reduce, ReduceType, )
LANELINT_EACH(LANELINT_REDUCTION, ReduceSum, ReduceMax, ReduceMin)
#undef LANELINT_REDUCTION

LANELINT_ELEMENTWISE(LANELINT_OPERATION, LANELINT_OPERATION)
LANELINT_EACH(LANELINT_OPERATION, AbsSub, AddC, SubC, ExpSub, Log2, Log10, Neg, Prelu)
LANELINT_EACH(LANELINT_OPERATION, Mull, MulDstAdd, MulsCast, ShiftLefts, ShiftRights, Truncate)
LANELINT_EACH(LANELINT_OPERATION, Arange, Move, Pack, UnPack, Squeeze, Unsqueeze, GatherB)
LANELINT_EACH(LANELINT_OPERATION, ReduceDataBlock, PairReduceElem, MaskGenWithRegTensor, Histograms)
template <class, class, const CastTrait &, class To, class... Rest>
__device__ void Cast(To &, const Rest &...);
LANELINT_EACH(LANELINT_COMMAND, LocalMemBar, ClearSpr)
} // namespace Reg
namespace MicroAPI = Reg;
} // namespace AscendC
