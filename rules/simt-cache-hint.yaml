level: note
summary: on Ascend, data that is read once pushes a table out of the data cache
explanation: |
  The threads of an Ascend core share a small data cache. An input that streams through it evicts the
  table that the threads look values up in. `asc_ldcg` and `asc_stcg` go past that cache, and
  `asc_ldca` stays in it.
limits:
  - A table is an array that loaded data indexes, and that is not known to exceed 128 KiB.
language: asc
bad: |
  __global__ void map(const unsigned *codes, const float *table, float *out, int n) {
    for (int i = threadIdx.x; i < n; i += blockDim.x)
      out[i] = table[codes[i]];
  }

  void run(unsigned *codes, float *table, float *out) { map<<<1, 1024>>>(codes, table, out, 65536); }
good: |
  __global__ void map(const unsigned *codes, const float *table, float *out, int n) {
    for (int i = threadIdx.x; i < n; i += blockDim.x)
      asc_stcg(&out[i], asc_ldca(&table[asc_ldcg(&codes[i])]));
  }

  void run(unsigned *codes, float *table, float *out) { map<<<1, 1024>>>(codes, table, out, 65536); }
gain: |
  It was not measured. Huawei's `cache_hint` sample reports 56.8 microseconds without the hints, and
  50.9 with them.
