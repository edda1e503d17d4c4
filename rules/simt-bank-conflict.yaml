level: warning
summary: a shared access takes more wavefronts than its data needs
explanation: |
  Shared memory serves one word from each of its 32 banks at a time. When lanes want different
  words of one bank, the request is replayed. A column of a 32-wide tile is the worst case: all 32
  lanes use one bank.

  Pad the rows, by the amount that the finding gives, or XOR the column with the row. All the
  conflicts on one array form one finding.
options:
  min-ratio:
    default: 1.5
    minimum: 1
    meaning: the wavefronts, over the ideal, from which to report. Unless it is set, a gain lifts a smaller ratio too
limits:
  - An address that depends on loaded data gets no figure and no finding.
  - Bulk copies, and WMMA accesses other than 16x16 loads of 16-bit operands, are not modelled.
language: cuda
bad: |
  __global__ void flip(const float *in, float *out) {
    __shared__ float tile[32][32];
    tile[threadIdx.y][threadIdx.x] = in[threadIdx.y * 32 + threadIdx.x];
    __syncthreads();
    out[threadIdx.y * 32 + threadIdx.x] = tile[threadIdx.x][threadIdx.y];
  }

  void run(const float *in, float *out) { flip<<<1, dim3(32, 32)>>>(in, out); }
good: |
  __global__ void flip(const float *in, float *out) {
    __shared__ float tile[32][33];
    tile[threadIdx.y][threadIdx.x] = in[threadIdx.y * 32 + threadIdx.x];
    __syncthreads();
    out[threadIdx.y * 32 + threadIdx.x] = tile[threadIdx.x][threadIdx.y];
  }

  void run(const float *in, float *out) { flip<<<1, dim3(32, 32)>>>(in, out); }
gain: |
  The second runs 1.5 times as fast on an H200, with nvcc 13.0.
  `bench/rules/gain.py simt-bank-conflict` measures it.
