level: warning
summary: a literal or a call turns work on floats into work on doubles
explanation: |
  In C and C++, `0.3` is a double, so `x * 0.3` converts a float `x`, multiplies in FP64 and
  converts back. The conversions are slow on every GPU, and on most that are not made for data
  centres FP64 runs at 1/64 of the rate.

  Write `0.3f`, and call the functions for floats. The results then round differently. All such
  places in a kernel form one finding.
limits:
  - Doubles that the code declares, stores or sums in a loop are taken to be meant.
  - The pass plugin sees no literals, and does not report it.
language: cuda
bad: |
  __global__ void damp(float *values) {
    float x = values[blockIdx.x * 256 + threadIdx.x];
    for (int step = 0; step < 64; ++step)
      x = x * 0.3 + 0.1;
    values[blockIdx.x * 256 + threadIdx.x] = x;
  }

  void run(float *values) { damp<<<16384, 256>>>(values); }
good: |
  __global__ void damp(float *values) {
    float x = values[blockIdx.x * 256 + threadIdx.x];
    for (int step = 0; step < 64; ++step)
      x = x * 0.3f + 0.1f;
    values[blockIdx.x * 256 + threadIdx.x] = x;
  }

  void run(float *values) { damp<<<16384, 256>>>(values); }
gain: |
  The second runs 9.5 times as fast on an H100, with nvcc 13.0.
  `bench/rules/gain.py simt-double-precision` measures it.
