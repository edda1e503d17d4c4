level: error
summary: two threads touch one element of shared memory in no order, and one writes
explanation: |
  Between two barriers the threads of a block run in any order. If one writes an element that another
  reads or writes, the result depends on that order. The usual causes are a missing barrier at the end of a
  loop's body, a helper that is called twice, and two parts of dynamic shared memory that overlap.

  Since Volta the lanes of a warp need not run in step either, and `volatile` orders nothing. A race
  within one warp is a warning, as is one that rests on a guessed size or block.
limits:
  - Threads that store equal values do not race, nor do two atomics.
  - An access whose address or condition depends on data is no witness.
  - A kernel with named barriers, mbarriers, clusters or a spin loop gets no finding, and asynchronous copies are not seen.
  - Shuffles and votes are taken to order a warp, as `__syncwarp` does. Outside CUDA, a warp is taken to run in step.
language: cuda
bad: |
  __global__ void reverse(float *values) {
    __shared__ float staged[256];
    staged[threadIdx.x] = values[threadIdx.x];
    values[threadIdx.x] = staged[255 - threadIdx.x];
  }

  void run(float *values) { reverse<<<1, 256>>>(values); }
good: |
  __global__ void reverse(float *values) {
    __shared__ float staged[256];
    staged[threadIdx.x] = values[threadIdx.x];
    __syncthreads();
    values[threadIdx.x] = staged[255 - threadIdx.x];
  }

  void run(float *values) { reverse<<<1, 256>>>(values); }
