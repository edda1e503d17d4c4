level: error
summary: a 32-bit index wraps at a size that the host allows
explanation: |
  `blockIdx.x * blockDim.x` is computed in 32 bits, whatever it is assigned to. Past 2^31 or 2^32 elements it
  wraps, and the thread touches the wrong memory.

  With constant sizes it is an error. It is a warning where the grid follows a count that the host holds in
  64 bits, such as a `size_t` parameter or `numel()`, and no argument of the kernel narrows that count.
limits:
  - An `int` that nothing bounds is no evidence of a large size.
  - Only the first warp of the last block is run.
language: cuda
bad: |
  __global__ void clear(float *rows) { rows[blockIdx.x * 65536 + threadIdx.x] = 0; }

  void run(float *rows) { clear<<<100000, 256>>>(rows); }
good: |
  __global__ void clear(float *rows) { rows[size_t(blockIdx.x) * 65536 + threadIdx.x] = 0; }

  void run(float *rows) { clear<<<100000, 256>>>(rows); }
