level: warning
summary: a thread's own values live in local memory
explanation: |
  Registers cannot be indexed, so an array whose index is not known at compile time goes to local
  memory, which is as far away as global memory. So do the values that a cap on registers spills.

  Where only loop counters index the array, unroll the loops over all of it and test the bound
  inside. Make a table of constants `static`. Otherwise give each thread a column of an array in
  shared memory.

  It is a warning where one of those remedies fits and pays, and where lifting a cap ends spills of
  at least two bytes for each register. The rest are notes, as are tables and parameters that are
  passed by value.
limits:
  - Spills are seen only where `ptxas` is asked, as by `report` or by selecting this rule.
  - Without `ptxas`, arrays of up to 4 words are taken to stay in registers, as are those of up to 9 that an unknown index only reads, and of up to 16 that only counters index.
  - An array that is too long for the compiler to unroll its loops shows only in the kernel's `local_bytes`.
uses-registers: true
language: cuda
bad: |
  __global__ void commonest(const unsigned *keys, unsigned *most) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned counts[16] = {};
    for (int row = 0; row < 64; ++row)
      ++counts[(keys[row * 262144 + i] + i * row) % 16];
    unsigned best = 0;
    for (int bin = 0; bin < 16; ++bin)
      best = max(best, counts[bin]);
    most[i] = best;
  }

  void run(const unsigned *keys, unsigned *most) { commonest<<<2048, 128>>>(keys, most); }
good: |
  __global__ void commonest(const unsigned *keys, unsigned *most) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    __shared__ unsigned counts[16][128];
    for (int bin = 0; bin < 16; ++bin)
      counts[bin][threadIdx.x] = 0;
    for (int row = 0; row < 64; ++row)
      ++counts[(keys[row * 262144 + i] + i * row) % 16][threadIdx.x];
    unsigned best = 0;
    for (int bin = 0; bin < 16; ++bin)
      best = max(best, counts[bin][threadIdx.x]);
    most[i] = best;
  }

  void run(const unsigned *keys, unsigned *most) { commonest<<<2048, 128>>>(keys, most); }
gain: |
  The second runs 8.2 times as fast on an H200, with nvcc 13.0.
  `bench/rules/gain.py simt-local-memory` measures it.
