// What the stand-ins of Ascend's vector APIs are written in. Each load, store and copy tells what
// it touches by calling `note`, which facts/VectorInterpreter.cpp records. A function without a
// body may touch any buffer that it is given.
#pragma once
#pragma clang system_header

namespace __lanelint {

// As VectorEvent::Kind.
enum Event {
  Load,
  Store,
  CopyIn,
  CopyOut,
  GlobalRead,
  GlobalWrite,
  Reduction,
  Buffer,
  Unknown,
  Address,
  Size,
  Pitch
};
__device__ void note(Event, const volatile void *at, uint64_t bytes = 0, unsigned elementBytes = 1);
// A new stretch of the unified buffer, far from every other.
__device__ char *reserve();

constexpr unsigned kVectorBytes = 256;
extern __shared__ char unifiedBuffer[];

// How many of a vector's first bytes are active.
struct Mask {
  unsigned bytes;
};
// Its first `bytes` were worked out from those at `source`.
template <class T, int Count = 1> struct Register {
  using ActualT = T;
  const volatile void *source;
  unsigned bytes;
};
// An argument of any type, whose value does not matter.
struct Any {
  template <class T> __device__ Any(const T &) {}
};
struct AddressRegister {};
struct UnalignedRegister {};

__device__ Mask someMask();
enum Pattern { All, First1, First2, First3, First4, First8, First16, First32, First64, First128 };
LANELINT_GPU Mask maskOf(unsigned pattern, unsigned elementBytes) {
  if (pattern == All)
    return {kVectorBytes};
  if (pattern > First128)
    return someMask();
  return {(pattern <= First4 ? pattern : 1 << (pattern - 2)) * elementBytes};
}
// Takes a vector's elements off `count`.
template <class Count> LANELINT_GPU Mask takeMask(Count &count, unsigned elementBytes) {
  const unsigned lanes = kVectorBytes / elementBytes;
  const unsigned taken = count < lanes ? count : lanes;
  count -= taken;
  return {taken * elementBytes};
}

// An aligned access whose extent has no model.
LANELINT_GPU void touchAligned(const volatile void *at) {
  note(Address, at);
  note(Unknown, at);
}

template <class T, class U> LANELINT_GPU void load(Register<T> &to, U *from) {
  note(Load, from, kVectorBytes, sizeof(U));
  to.source = from;
  to.bytes = kVectorBytes;
}
template <class T, class U> LANELINT_GPU void load(T &, U *from) { note(Unknown, from); }
template <class T, class U> LANELINT_GPU void loadAligned(T &to, U *from) {
  note(Address, from);
  load(to, from);
}
// A mask needs less alignment, by how it is spread.
template <class U> LANELINT_GPU void loadAligned(Mask &to, U *from) {
  note(Unknown, from);
  to = someMask();
}

template <class U, class T> LANELINT_GPU void store(U *to, const Register<T> &, unsigned bytes) {
  note(Store, to, bytes < kVectorBytes ? bytes : kVectorBytes, sizeof(U));
}
template <class U, class T> LANELINT_GPU void store(U *to, const T &, unsigned) {
  note(Unknown, to);
}
template <class U, class T> LANELINT_GPU void storeAligned(U *to, const T &from, Mask mask) {
  note(Address, to);
  store(to, from, mask.bytes);
}

template <class T, int Count, class U>
LANELINT_GPU void reduce(Register<T, Count> &to, const U &from, Mask mask) {
  note(Reduction, from.source, from.bytes < mask.bytes ? from.bytes : mask.bytes, sizeof(T));
  to.bytes = 0;
}

// `rows` runs of `bytes`, which start `pitch` apart on each side.
LANELINT_GPU void copy(bool isInward, const volatile void *local, const volatile void *global,
                       unsigned elementBytes, uint64_t bytes, uint64_t rows = 1,
                       uint64_t localPitch = 0, uint64_t globalPitch = 0) {
  if (rows == 0 || bytes == 0)
    return;
  note(Address, local);
  if (rows > 1 && localPitch != bytes) {
    note(Pitch, local, localPitch);
    note(Unknown, local);
  } else {
    note(isInward ? CopyIn : CopyOut, local, rows * bytes, elementBytes);
  }
  note(isInward ? GlobalRead : GlobalWrite, global, (rows - 1) * globalPitch + bytes, elementBytes);
}
// The same for a copy that moves only whole blocks of 32 bytes.
LANELINT_GPU void copyBlocks(bool isInward, const volatile void *local, const volatile void *global,
                             unsigned elementBytes, uint64_t bytes) {
  note(Size, local, bytes, elementBytes);
  copy(isInward, local, global, elementBytes, bytes);
}
template <class T> constexpr unsigned kBytesOf = sizeof(T);
template <> constexpr unsigned kBytesOf<void> = 1;

} // namespace __lanelint

// Applies a macro to each of up to eight names.
#define LANELINT_1(m, a, ...) m(a) __VA_OPT__(LANELINT_2(m, __VA_ARGS__))
#define LANELINT_2(m, a, ...) m(a) __VA_OPT__(LANELINT_3(m, __VA_ARGS__))
#define LANELINT_3(m, a, ...) m(a) __VA_OPT__(LANELINT_4(m, __VA_ARGS__))
#define LANELINT_4(m, a, ...) m(a) __VA_OPT__(LANELINT_5(m, __VA_ARGS__))
#define LANELINT_5(m, a, ...) m(a) __VA_OPT__(LANELINT_6(m, __VA_ARGS__))
#define LANELINT_6(m, a, ...) m(a) __VA_OPT__(LANELINT_7(m, __VA_ARGS__))
#define LANELINT_7(m, a, ...) m(a) __VA_OPT__(LANELINT_8(m, __VA_ARGS__))
#define LANELINT_8(m, a) m(a)
#define LANELINT_EACH LANELINT_1

// A function that takes up to two types and any values in angle brackets.
#define LANELINT_DEFINE(name, parameters, body, ...)                                               \
  template <auto..., __VA_ARGS__> __device__ void name parameters body;                            \
  template <class, auto..., __VA_ARGS__> __device__ void name parameters body;                     \
  template <class, class, auto..., __VA_ARGS__> __device__ void name parameters body;
#define LANELINT_DECLARE(name, parameters, ...) LANELINT_DEFINE(name, parameters, , __VA_ARGS__)
// Without a model: one that writes its first operand, one that changes none, and one that may
// change any.
#define LANELINT_OPERATION(name)                                                                   \
  LANELINT_DECLARE(name, (To &&, const From &, const Rest &...), class To, class From,             \
                   class... Rest)
#define LANELINT_COMMAND(name) LANELINT_DECLARE(name, (const Rest &...), class... Rest)
#define LANELINT_UPDATE(name) LANELINT_DECLARE(name, (Rest && ...), class... Rest)

enum pipe_t { PIPE_S, PIPE_V, PIPE_M, PIPE_MTE1, PIPE_MTE2, PIPE_MTE3, PIPE_ALL, PIPE_FIX };
enum event_t {
  EVENT_ID0,
  EVENT_ID1,
  EVENT_ID2,
  EVENT_ID3,
  EVENT_ID4,
  EVENT_ID5,
  EVENT_ID6,
  EVENT_ID7
};
enum mem_dsb_t { DSB_ALL, DSB_DDR, DSB_UB, DSB_SEQ };
#define ASC_IS_AIV constexpr(true)
#define ASC_IS_AIC constexpr(false)
#define ASCEND_IS_AIV ASC_IS_AIV
#define ASCEND_IS_AIC ASC_IS_AIC
