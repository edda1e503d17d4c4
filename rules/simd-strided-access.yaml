level: warning
summary: the inner loop walks across rows
explanation: |
  Each iteration lands in another row, and so in another cache line, while a loop further out steps
  along the row. Vectors would have to gather every element. With rows of unknown length the
  compiler may report the loop as vectorized, but only for a length of 1.

  Swap the loops. Where that would make as many other accesses strided, as in a transposition, or
  where no outer loop runs along the row, the finding is a note.
limits:
  - It does not prove that the loops may be swapped.
language: cpp
bad: |
  void brighten(float *image, int width, int height) {
    for (int x = 0; x < width; ++x)
      for (int y = 0; y < height; ++y)
        image[y * width + x] *= 1.1f;
  }
good: |
  void brighten(float *image, int width, int height) {
    for (int y = 0; y < height; ++y)
      for (int x = 0; x < width; ++x)
        image[y * width + x] *= 1.1f;
  }
gain: |
  The second runs 5.0 times as fast on an AMD EPYC core, with Clang 22 at `-O3 -march=x86-64-v3`.
  `bench/rules/gain.py simd-strided-access` measures it.
