level: warning
summary: an early exit or an uncountable trip count stops vectorization
explanation: |
  A vector loop works on elements ahead of the current one, so it must know that they will all be
  reached. A `break`, `return` or `throw` that depends on the data, or a loop that runs to a
  sentinel, denies it that.

  Test a block of elements at a time, or find the end first and do the work in a counted loop.
  Loops over text, and loops that shift elements along, make a note.

  GCC also refuses floating-point work under a condition, unless the build has `-fno-trapping-math`.
limits:
  - If the loop usually leaves within a few iterations, the scalar form is the faster one.
language: cpp
bad: |
  bool clips(const int *samples, int n) {
    for (int i = 0; i < n; ++i)
      if (samples[i] > 32767)
        return true;
    return false;
  }
good: |
  bool clips(const int *samples, int n) {
    int found = 0;
    for (int i = 0; i < n; ++i)
      found |= samples[i] > 32767;
    return found;
  }
gain: |
  The second runs 12 times as fast on an AMD EPYC core, with Clang 22 at `-O3 -march=x86-64-v3`.
  `bench/rules/gain.py simd-control-flow` measures it.
