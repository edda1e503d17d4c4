level: error
summary: surplus threads run unguarded, or the grid drops the remainder
explanation: |
  A grid has whole blocks, and the data need not. Rounded up, the last block has threads with no
  element, which must be kept from memory on every axis. Rounded down, the last elements get no
  thread. Both pass any test whose size is a multiple of the block.

  The kernel is run with its launch, at sizes that the host's checks allow. An overrun is reported
  at the access and a dropped remainder at the launch. Where the allocation is not in sight, a
  rounded-up grid with no guard at all is a warning.
limits:
  - The launch must be in the same translation unit.
  - A size whose remainder the host works out anywhere near the launch is taken to be provided for.
  - An access under a condition on loaded data, or at an address built from it, is not judged.
  - Only sizes that the grid depends on are made ragged, not the bounds of a kernel's own loops.
language: cuda
bad: |
  __global__ void fill(float *out) { out[blockIdx.x * blockDim.x + threadIdx.x] = 1; }

  float *ones(int n) {
    float *out;
    cudaMalloc(&out, n * sizeof(float));
    fill<<<(n + 255) / 256, 256>>>(out);
    return out;
  }
good: |
  __global__ void fill(float *out, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
      out[i] = 1;
  }

  float *ones(int n) {
    float *out;
    cudaMalloc(&out, n * sizeof(float));
    fill<<<(n + 255) / 256, 256>>>(out, n);
    return out;
  }
