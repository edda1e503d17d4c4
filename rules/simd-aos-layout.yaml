level: warning
summary: the loop uses a small part of each struct
explanation: |
  The loop steps through an array of structs and uses few of their bytes. The rest pass through the
  cache unused, and vectors must gather the values one by one. Keep the fields that the loop uses in
  arrays of their own.

  A loop that vectorizes all the same is reported only if the struct has more than 16 bytes and the
  waste is 2.5 times the threshold.
options:
  min-ratio:
    default: 1.5
    minimum: 1
    meaning: the size of the struct, over the bytes used, from which to report
limits:
  - Other loops may gain from the present layout.
language: cpp
bad: |
  struct Star { float position[3], colour[3], mass, radius, heat, glow, spin, age; };

  void cool(Star *stars, int n) {
    for (int i = 0; i < n; ++i)
      stars[i].heat *= 0.99f;
  }
good: |
  struct Stars { float *position, *colour, *mass, *radius, *heat, *glow, *spin, *age; };

  void cool(Stars stars, int n) {
    for (int i = 0; i < n; ++i)
      stars.heat[i] *= 0.99f;
  }
gain: |
  The second runs 10 times as fast on an AMD EPYC core, with Clang 22 at `-O3 -march=x86-64-v3`.
  `bench/rules/gain.py simd-aos-layout` measures it.
