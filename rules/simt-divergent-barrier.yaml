level: error
summary: not every thread that must reach a barrier, shuffle or vote does
explanation: |
  `__syncthreads()` waits for the whole block, and a shuffle or vote for the lanes in its mask. A
  thread that stays away and waits somewhere else pairs up with the wrong call, or hangs the kernel.
  That is an error, and so is a mask that leaves out a calling lane.

  It is a warning if the call stands inside the condition and the thread passes it by, or if each
  thread's data decides. A thread that has returned is counted out by the hardware, so that is a
  note, unless the others read the shared memory or the lane that it left unset.
limits:
  - Named barriers with a thread count, and barriers in inline assembly, are not judged.
  - A condition on data that is the same within each warp is taken to be so for the block.
  - A mask that depends on loaded data is not judged.
language: cuda
bad: |
  __global__ void total(float *data) {
    __shared__ float sums[256];
    sums[threadIdx.x] = data[threadIdx.x];
    for (unsigned half = 128; half > 0; half /= 2)
      if (threadIdx.x < half) {
        __syncthreads();
        sums[threadIdx.x] += sums[threadIdx.x + half];
      }
    __syncthreads();
    data[threadIdx.x] = sums[0];
  }

  void run(float *data) { total<<<1, 256>>>(data); }
good: |
  __global__ void total(float *data) {
    __shared__ float sums[256];
    sums[threadIdx.x] = data[threadIdx.x];
    for (unsigned half = 128; half > 0; half /= 2) {
      __syncthreads();
      if (threadIdx.x < half)
        sums[threadIdx.x] += sums[threadIdx.x + half];
    }
    __syncthreads();
    data[threadIdx.x] = sums[0];
  }

  void run(float *data) { total<<<1, 256>>>(data); }
