// Stand-in for Ascend's vector API for C.
#pragma once
#pragma clang system_header

typedef __lanelint::Mask vector_bool;
typedef __lanelint::AddressRegister addr_reg;
typedef __lanelint::UnalignedRegister vector_load_unalign, vector_store_unalign;
#define LANELINT_VECTOR(type) typedef __lanelint::Register<type> vector_##type;
LANELINT_EACH(LANELINT_VECTOR, float, half, bfloat16_t)
LANELINT_EACH(LANELINT_VECTOR, int8_t, int16_t, int32_t, int64_t)
LANELINT_EACH(LANELINT_VECTOR, uint8_t, uint16_t, uint32_t, uint64_t)
#undef LANELINT_VECTOR

enum {
  PAT_ALL,
  PAT_VL1,
  PAT_VL2,
  PAT_VL3,
  PAT_VL4,
  PAT_VL8,
  PAT_VL16,
  PAT_VL32,
  PAT_VL64,
  PAT_VL128,
  PAT_M3,
  PAT_M4,
  PAT_H,
  PAT_Q,
  PAT_ALLF
};

__host__ __device__ constexpr uint32_t asc_get_vf_len() { return __lanelint::kVectorBytes; }
LANELINT_GPU int64_t asc_get_block_idx() { return block_idx; }
LANELINT_GPU int64_t asc_get_block_num() { return block_num; }
__device__ int64_t clz(uint64_t), bcnt0(uint64_t), bcnt1(uint64_t);
template <class... Rest> __device__ addr_reg asc_create_addr_reg_b8(Rest...);
template <class... Rest> __device__ addr_reg asc_create_addr_reg_b16(Rest...);
template <class... Rest> __device__ addr_reg asc_create_addr_reg_b32(Rest...);

#define LANELINT_MASKS(bits)                                                                       \
  LANELINT_GPU vector_bool asc_create_mask_b##bits(unsigned pattern) {                             \
    return __lanelint::maskOf(pattern, bits / 8);                                                  \
  }                                                                                                \
  template <class T> LANELINT_GPU vector_bool asc_update_mask_b##bits(T &count) {                  \
    return __lanelint::takeMask(count, bits / 8);                                                  \
  }
LANELINT_EACH(LANELINT_MASKS, 8, 16, 32)
#undef LANELINT_MASKS

// Loads and stores.
template <class Lanes, class T> LANELINT_GPU void asc_load(Lanes &to, T *from) {
  __lanelint::load(to, from);
}
template <class Lanes, class T>
LANELINT_GPU void asc_loadalign(Lanes &to, T *from, int32_t offset = 0) {
  __lanelint::loadAligned(to, from + offset);
}
template <class Lanes, class T>
LANELINT_GPU void asc_loadalign_postupdate(Lanes &to, T *&from, int32_t step) {
  __lanelint::loadAligned(to, from);
  from += step;
}
template <class T, class Lanes>
LANELINT_GPU void asc_store(T *to, const Lanes &from, uint32_t count = __lanelint::kVectorBytes) {
  __lanelint::store(to, from, count * sizeof(T));
}
template <class T, class Lanes>
LANELINT_GPU void asc_storealign(T *to, const Lanes &from, vector_bool mask) {
  __lanelint::storeAligned(to, from, mask);
}
template <class T, class Lanes>
LANELINT_GPU void asc_storealign(T *to, const Lanes &from, int32_t offset, vector_bool mask) {
  __lanelint::storeAligned(to + offset, from, mask);
}
template <class T, class Lanes>
LANELINT_GPU void asc_storealign_postupdate(T *&to, const Lanes &from, int32_t step,
                                            vector_bool mask) {
  __lanelint::storeAligned(to, from, mask);
  to += step;
}
// The forms that take an address register, a stride in blocks, or a mask as data.
template <class Lanes, class T> LANELINT_GPU void asc_loadalign(Lanes &, T *from, addr_reg) {
  __lanelint::touchAligned(from);
}
template <class Lanes, class T>
LANELINT_GPU void asc_loadalign(Lanes &, T *from, uint16_t, uint16_t, vector_bool) {
  __lanelint::touchAligned(from);
}
template <class T, class Lanes>
LANELINT_GPU void asc_storealign(T *to, const Lanes &, addr_reg, vector_bool) {
  __lanelint::touchAligned(to);
}
template <class T, class Lanes>
LANELINT_GPU void asc_storealign(T *to, const Lanes &, uint16_t, uint16_t, vector_bool) {
  __lanelint::touchAligned(to);
}
template <class T> __device__ void asc_storealign(T *, vector_bool);
template <class Lanes, class T>
__device__ void asc_loadalign_postupdate(Lanes &, T *&, uint16_t, uint16_t, vector_bool);
template <class T, class Lanes>
__device__ void asc_storealign_postupdate(T *&, const Lanes &, uint16_t, uint16_t, vector_bool);

// Copies. Each form with a size has a twin that waits for the copy.
#define LANELINT_COPIES(twin)                                                                      \
  template <class T, class U>                                                                      \
  LANELINT_GPU void asc_copy_gm2ub##twin(T *to, U *from, uint32_t bytes) {                         \
    __lanelint::copyBlocks(true, to, from, __lanelint::kBytesOf<U>, bytes);                        \
  }                                                                                                \
  template <class T, class U>                                                                      \
  LANELINT_GPU void asc_copy_ub2gm##twin(T *to, U *from, uint32_t bytes) {                         \
    __lanelint::copyBlocks(false, from, to, __lanelint::kBytesOf<T>, bytes);                       \
  }                                                                                                \
  template <class T, class U>                                                                      \
  LANELINT_GPU void asc_copy_gm2ub_align##twin(T *to, U *from, uint32_t bytes) {                   \
    __lanelint::copy(true, to, from, sizeof(U), bytes);                                            \
  }                                                                                                \
  template <class T, class U>                                                                      \
  LANELINT_GPU void asc_copy_ub2gm_align##twin(T *to, U *from, uint32_t bytes) {                   \
    __lanelint::copy(false, from, to, sizeof(T), bytes);                                           \
  }                                                                                                \
  LANELINT_GPU void asc_copy_ub2ub##twin(void *to, const void *from, uint32_t bytes) {             \
    __lanelint::note(__lanelint::Size, to, bytes);                                                 \
    __lanelint::touchAligned(to);                                                                  \
    __lanelint::touchAligned(from);                                                                \
  }
LANELINT_COPIES()
LANELINT_COPIES(_sync)
#undef LANELINT_COPIES

template <class T, class U, class Cache>
LANELINT_GPU void asc_copy_gm2ub_align(T *to, U *from, uint32_t rows, uint32_t bytes,
                                       uint8_t leftPadding, uint8_t rightPadding, bool, Cache,
                                       uint64_t fromPitch, uint32_t toPitch) {
  __lanelint::copy(true, to, from, sizeof(U), bytes, rows, toPitch, fromPitch);
  if (leftPadding != 0 || rightPadding != 0)
    __lanelint::note(__lanelint::Unknown, to);
}
template <class T, class U, class Cache>
LANELINT_GPU void asc_copy_ub2gm_align(T *to, U *from, uint32_t rows, uint32_t bytes, Cache,
                                       uint64_t toPitch, uint32_t fromPitch) {
  __lanelint::copy(false, from, to, sizeof(T), bytes, rows, fromPitch, toPitch);
}
// The units of these forms differ from chip to chip, so only their alignment is judged.
#define LANELINT_ROWS(name, local, other, ...)                                                     \
  LANELINT_GPU void name(void *to, const void *from, __VA_ARGS__) {                                \
    __lanelint::touchAligned(local);                                                               \
    __lanelint::note(__lanelint::Unknown, other);                                                  \
  }
LANELINT_ROWS(asc_copy_gm2ub, to, from, int, int, int, int)
LANELINT_ROWS(asc_copy_ub2gm, from, to, int, int, int, int)
LANELINT_ROWS(asc_copy_ub2ub, to, from, int, int, int, int)
LANELINT_ROWS(asc_copy_gm2ub_align, to, from, int, int, int, int, int, int)
LANELINT_ROWS(asc_copy_ub2gm_align, from, to, int, int, int, int, int, int)
#undef LANELINT_ROWS

#define LANELINT_REDUCTION(name)                                                                   \
  template <class Lanes, class From>                                                               \
  LANELINT_GPU void name(Lanes &to, const From &from, vector_bool mask) {                          \
    __lanelint::reduce(to, from, mask);                                                            \
  }
LANELINT_EACH(LANELINT_REDUCTION, asc_reduce_sum, asc_reduce_max, asc_reduce_min)
#undef LANELINT_REDUCTION

// Arithmetic, on registers or on whole buffers.
#define LANELINT_C(name)                                                                           \
  template <class To, class From, class... Rest>                                                   \
  __device__ void asc_##name(To &&, const From &, const Rest &...);                                \
  template <class To, class From, class... Rest>                                                   \
  __device__ void asc_##name##_sync(To &&, const From &, const Rest &...);
#define LANELINT_WITH_SCALAR(name) LANELINT_C(name) LANELINT_C(name##_scalar)
LANELINT_EACH(LANELINT_WITH_SCALAR, add, sub, mul, max, min, duplicate, shiftleft, shiftright)
LANELINT_EACH(LANELINT_WITH_SCALAR, eq, ne, lt, le, gt, ge)
LANELINT_EACH(LANELINT_C, abs, abs_sub, addc, subc, div, neg, mull, muls)
LANELINT_EACH(LANELINT_C, axpy, madd, fma, mul_add, exp, exp_sub, ln, log)
LANELINT_EACH(LANELINT_C, sqrt, rsqrt, rcp, relu, leakyrelu, prelu, select, copy)
LANELINT_EACH(LANELINT_OPERATION, asc_and, asc_or, asc_xor, asc_not)
LANELINT_EACH(LANELINT_C, ceil, floor, rint, round, trunc, arange, arange_descend)
LANELINT_EACH(LANELINT_C, pack, unpack_lower, unpack_upper, intlv, deintlv, squeeze, unsqueeze)
LANELINT_EACH(LANELINT_C, gather, gather_datablock, scatter, brcb, transpose, pair_reduce_sum)
LANELINT_EACH(LANELINT_C, reduce_sum_datablock, reduce_max_datablock, reduce_min_datablock)
LANELINT_EACH(LANELINT_C, datablock_reduce_sum, datablock_reduce_max, datablock_reduce_min)
LANELINT_EACH(LANELINT_C, repeat_reduce_sum, half2float, bfloat162float, int322float)
#define LANELINT_ROUNDED(name)                                                                     \
  LANELINT_EACH_ROUNDING(name, _rn)                                                                \
  LANELINT_EACH_ROUNDING(name, _rna)                                                               \
  LANELINT_EACH_ROUNDING(name, _rd)                                                                \
  LANELINT_EACH_ROUNDING(name, _ru) LANELINT_EACH_ROUNDING(name, _rz)
#define LANELINT_EACH_ROUNDING(name, mode) LANELINT_C(name##mode) LANELINT_C(name##mode##_sat)
LANELINT_EACH(LANELINT_ROUNDED, float2half, float2bfloat16, float2int32, half2int32, int322float)
#undef LANELINT_EACH_ROUNDING
#undef LANELINT_ROUNDED
#undef LANELINT_WITH_SCALAR

// Loads and stores that spread or pack their elements, or need no alignment.
#define LANELINT_ACCESS(name)                                                                      \
  LANELINT_C(name)                                                                                 \
  template <class... Rest> __device__ void asc_##name##_postupdate(Rest &&...);
LANELINT_EACH(LANELINT_ACCESS, loadalign_brc, loadalign_brc_elem, loadalign_brc_datablock)
LANELINT_EACH(LANELINT_ACCESS, loadalign_unpack, loadalign_unpack4, loadalign_deintlv)
LANELINT_EACH(LANELINT_ACCESS, loadalign_upsample, loadalign_downsample, loadunalign_pre)
LANELINT_EACH(LANELINT_ACCESS, storealign_1st, storealign_pack, storealign_intlv, loadunalign)
#undef LANELINT_ACCESS
#undef LANELINT_C
LANELINT_EACH(LANELINT_UPDATE, asc_storeunalign, asc_storeunalign_post, asc_storeunalign_postupdate)

LANELINT_EACH(LANELINT_COMMAND, asc_init, asc_lock, asc_unlock, asc_mem_bar)
LANELINT_EACH(LANELINT_COMMAND, asc_sync, asc_sync_notify, asc_sync_wait, asc_sync_pipe)
LANELINT_EACH(LANELINT_COMMAND, asc_sync_vec, asc_sync_mte2, asc_sync_mte3, asc_sync_data_barrier)
LANELINT_EACH(LANELINT_COMMAND, asc_set_mask_count, asc_set_mask_norm, asc_set_vector_mask)
LANELINT_EACH(LANELINT_COMMAND, asc_set_atomic_add_float, asc_set_atomic_none, asc_set_copy_pad_val)
