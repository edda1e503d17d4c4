level: warning
summary: one iteration depends on another, or a store is indirect
explanation: |
  An iteration reads what an earlier one wrote, or overwrites what it must still read. The finding
  names both accesses and their distance in iterations.

  It is a warning where a plain change removes the dependence: reordering statements, reading a
  value early, peeling an iteration, splitting the range or swapping loops. A true chain, such as a
  filter or a prefix sum, and a store through an index array, are sequential by nature and make a note.
limits:
  - Swapping loops is suggested from the accesses of the inner loop. Other statements of the nest may forbid it.
language: cpp
bad: |
  void step(float *__restrict heat, float *__restrict flow, int n) {
    for (int i = 0; i < n - 1; ++i) {
      heat[i] *= 0.9f;
      flow[i] += heat[i + 1];
    }
  }
good: |
  void step(float *__restrict heat, float *__restrict flow, int n) {
    for (int i = 0; i < n - 1; ++i)
      flow[i] += heat[i + 1];
    for (int i = 0; i < n - 1; ++i)
      heat[i] *= 0.9f;
  }
gain: |
  The second runs 3.9 times as fast on an AMD EPYC core, with Clang 22 at `-O3 -march=x86-64-v3`.
  `bench/rules/gain.py simd-dependence` measures it.
