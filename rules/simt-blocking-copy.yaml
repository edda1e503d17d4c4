level: note
summary: a loop fills shared memory, waits, and only then computes
explanation: |
  While a block waits for its tile, only other blocks can use the processor. From sm_80 on, it can
  keep two buffers and fetch the next tile asynchronously while it works on this one.

  That pays where few blocks share a processor. Where many do, they overlap each other already, and
  a tiled matrix product ran up to a tenth slower with it. So this is only ever a note.
limits:
  - Only plain copies of 4 bytes or more count, with or without a constant in place of what is out of range.
  - The rewrite needs a counted loop whose copies are assignments to array elements.
language: cuda
bad: |
  __global__ void smooth(const float *signal, float *energy, int length) {
    __shared__ float window[256];
    float sum = 0;
    for (int start = 0; start < length; start += 256) {
      window[threadIdx.x] = signal[blockIdx.x * length + start + threadIdx.x];
      __syncthreads();
      for (int tap = 0; tap < 32; ++tap)
        sum = sum * 0.5f + window[(threadIdx.x + tap) % 256];
      __syncthreads();
    }
    energy[blockIdx.x * 256 + threadIdx.x] = sum;
  }

  void run(const float *signal, float *energy) { smooth<<<128, 256>>>(signal, energy, 131072); }
good: |
  #include <cuda_pipeline.h>

  __global__ void smooth(const float *signal, float *energy, int length) {
    __shared__ float window[2][256];
    const auto fetch = [&](int start, int stage) {
      if (start < length)
        __pipeline_memcpy_async(&window[stage][threadIdx.x],
                                &signal[blockIdx.x * length + start + threadIdx.x], 4);
      __pipeline_commit();
    };
    float sum = 0;
    fetch(0, 0);
    for (int start = 0, stage = 0; start < length; start += 256, stage ^= 1) {
      __pipeline_wait_prior(0);
      __syncthreads();
      fetch(start + 256, stage ^ 1);
      for (int tap = 0; tap < 32; ++tap)
        sum = sum * 0.5f + window[stage][(threadIdx.x + tap) % 256];
    }
    energy[blockIdx.x * 256 + threadIdx.x] = sum;
  }

  void run(const float *signal, float *energy) { smooth<<<128, 256>>>(signal, energy, 131072); }
gain: |
  The second runs 1.3 times as fast on an H200, with nvcc 13.0.
  `bench/rules/gain.py simt-blocking-copy` measures it.
