level: warning
summary: a possible overlap stops vectorization
explanation: |
  A store through a pointer may change anything of a compatible type, and a store of a `char`
  anything at all. If that includes the loop's bound or one of its pointers, the compiler must read
  it again in each iteration and cannot plan the loop. The same happens to a running value that is
  kept in memory, and to an indexed read whose range no test before the loop can bound.

  Copy the bound or pointer to a local variable, or declare the pointer `__restrict`. Plain
  overlaps between arrays are not reported: the compiler tests for them at run time. The exception is
  a loop that needs more such tests than GCC will make.
limits:
  - It cannot know whether the two really never overlap. That promise is yours.
language: cpp
bad: |
  struct Image { int size; unsigned char *pixels; };

  void invert(Image &image) {
    for (int i = 0; i < image.size; ++i)
      image.pixels[i] = 255 - image.pixels[i];
  }
good: |
  struct Image { int size; unsigned char *pixels; };

  void invert(Image &image) {
    const int size = image.size;
    unsigned char *pixels = image.pixels;
    for (int i = 0; i < size; ++i)
      pixels[i] = 255 - pixels[i];
  }
gain: |
  The second runs 61 times as fast on an AMD EPYC core, with Clang 22 at `-O3 -march=x86-64-v3`.
  `bench/rules/gain.py simd-aliasing` measures it.
