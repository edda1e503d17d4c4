level: warning
summary: a limit or an error kept a loop from being judged
explanation: |
  Every loop in your code gets a verdict, which `lanelint report` lists, or this warning. It names
  what stood in the way, and how to lift it. So a run without findings has judged every loop.

  It comes where the host code of a GPU program does not compile, where the functions that nobody
  calls need instructions that the build lacks, where a loop of intrinsics takes too many steps
  to run for its tail, and where Ascend's vector code uses a part of the API that lanelint lacks. To
  accept it, use a baseline or a `NOLINT` comment.
limits:
  - A template that nothing instantiates gets no warning. The summary counts its loops.
language: cpp
bad: |
  #include <immintrin.h>

  inline void twice(float *a) {
    for (int i = 0; i < 1024; i += 16)
      _mm512_storeu_ps(a + i, _mm512_add_ps(_mm512_loadu_ps(a + i), _mm512_loadu_ps(a + i)));
  }
good: |
  #include <immintrin.h>

  __attribute__((target("avx512f"))) inline void twice(float *a) {
    for (int i = 0; i < 1024; i += 16)
      _mm512_storeu_ps(a + i, _mm512_add_ps(_mm512_loadu_ps(a + i), _mm512_loadu_ps(a + i)));
  }
