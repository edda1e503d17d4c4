level: note
summary: a loop stays scalar for any other cause
explanation: |
  No other rule knows the cause. Mostly the loop could be vectorized, but the compiler expects no
  gain: its elements must be gathered, it divides integers, or it was unrolled by hand. In a GCC
  build, this rule also reports the loops that Clang vectorizes and GCC does not.

  A loop for which a fix is found is reported as `simd-strided-access` or `simd-dependence` instead.
limits:
  - The cost is the compiler's estimate for the processor that the command names.
language: cpp
bad: |
  void scale(long *counts, int n, long divisor) {
    for (int i = 0; i < n; ++i)
      counts[i] /= divisor;
  }
good: |
  void scale(long *counts, int n, int shift) {
    for (int i = 0; i < n; ++i)
      counts[i] >>= shift;
  }
gain: |
  The second runs 15 times as fast on an AMD EPYC core, with Clang 22 at `-O3 -march=x86-64-v3`.
  `bench/rules/gain.py simd-not-vectorized` measures it.
