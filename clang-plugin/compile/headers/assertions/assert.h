// Keeps assertions in sight under NDEBUG, since they state what the code may assume. Each hangs on
// a switch that an analysis sets as it needs: see passes/source/Assertions.h. Like the real header,
// this one may be included many times.
#pragma clang system_header
#include_next <assert.h>

#ifdef NDEBUG
#ifndef __LANELINT_ASSERTIONS
#ifdef __cplusplus
#define __LANELINT_ASSERTIONS (!__builtin_is_constant_evaluated() && __lanelint_assertions())
extern "C"
#else
#define __LANELINT_ASSERTIONS __lanelint_assertions()
#endif
#if defined(__CUDA__) || defined(__HIP__)
    __attribute__((host, device))
#endif
    __attribute__((nothrow)) int __lanelint_assertions(void);
#endif

#undef assert
#define assert(...) (__LANELINT_ASSERTIONS && !(__VA_ARGS__) ? __builtin_trap() : (void)0)
#endif
