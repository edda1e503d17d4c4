level: warning
summary: floating-point order, a minimum or maximum, or a conditional sum stops vectorization
explanation: |
  Vectors keep one partial result for each lane and combine them at the end. For floating-point
  sums and products that rounds differently, so the compiler needs permission. A minimum or maximum
  that is kept by a comparison treats NaNs and signed zeros in an order of its own, and its position
  needs a second pass.

  Give the permission for the one loop, with a pragma, and not for the whole program with
  `-ffast-math`. GCC reports some in-order sums as vectorized; they gain nothing and count as failed.
limits:
  - Whether the changed rounding is acceptable is for you to judge.
language: cpp
bad: |
  float energy(const float *samples, int n) {
    float sum = 0;
    for (int i = 0; i < n; ++i)
      sum += samples[i] * samples[i];
    return sum;
  }
good: |
  float energy(const float *samples, int n) {
    float sum = 0;
    for (int i = 0; i < n; ++i) {
  #pragma clang fp reassociate(on)
      sum += samples[i] * samples[i];
    }
    return sum;
  }
gain: |
  The second runs 21 times as fast on an AMD EPYC core, with Clang 22 at `-O3 -march=x86-64-v3`.
  `bench/rules/gain.py simd-reduction` measures it.
