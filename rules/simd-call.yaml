level: warning
summary: a call stops vectorization, or stays scalar inside a vectorized loop
explanation: |
  The vectorizer needs a vector form of every call. A function whose body it cannot see has none,
  and neither has one that is called through a pointer. `sqrt` has one only if it need not set
  `errno`, and `sin`, `exp` and their kin only with a vector math library.

  A call warns when it computes one number from others. Calls that are handed records or streams
  make a note, and loops that do I/O or allocate are not reported, apart from a counted loop that
  computes a number and appends it with `push_back`.
limits:
  - Link-time optimization is left out, so a function in another file counts as not visible.
language: cpp
bad: |
  float gain(float level);

  void amplify(float *levels, int n) {
    for (int i = 0; i < n; ++i)
      levels[i] = gain(levels[i]);
  }
good: |
  inline float gain(float level) { return level * 1.5f + 0.1f; }

  void amplify(float *levels, int n) {
    for (int i = 0; i < n; ++i)
      levels[i] = gain(levels[i]);
  }
gain: |
  The second runs 23 times as fast on an AMD EPYC core, with Clang 22 at `-O3 -march=x86-64-v3`.
  `bench/rules/gain.py simd-call` measures it.
