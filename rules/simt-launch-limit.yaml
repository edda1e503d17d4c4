level: error
summary: the GPU refuses a launch for its block, its grid or its shared memory
explanation: |
  A launch that passes a limit does nothing, and only the next error check tells. The limits are the
  threads of a block and the kernel's `__launch_bounds__`, 65,535 blocks along y and z, the GPU's shared memory,
  and 48 KB of it unless the host opts in to more.
limits:
  - The sizes must be constants in sight.
  - The limits of the grid and the opt-in are checked only for CUDA. Any `cudaFuncSetAttribute` of the kernel in its file counts as the opt-in.
language: cuda
bad: |
  __global__ void clear(float *rows) { rows[blockIdx.y * 256 + threadIdx.x] = 0; }

  void run(float *rows) { clear<<<dim3(1, 100000), 256>>>(rows); }
good: |
  __global__ void clear(float *rows) { rows[blockIdx.x * 256 + threadIdx.x] = 0; }

  void run(float *rows) { clear<<<100000, 256>>>(rows); }
