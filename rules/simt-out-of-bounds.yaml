level: error
summary: an access lies outside a shared or a local array
explanation: |
  A block that is larger than its tile, or a dynamic size that is given in elements in place of bytes,
  makes threads reach past a shared array. They then read or damage another array, or stop the kernel.
  In Ascend C, so does a copy or a vector store that is larger than its array in the unified buffer.
limits:
  - An index that depends on data, or on a size that is not known, is not judged. Nor is a fixed array under a guessed block.
  - An index that leaves its row but stays in the array is not reported.
language: cuda
bad: |
  __global__ void reverse(float *values) {
    extern __shared__ float staged[];
    staged[threadIdx.x] = values[threadIdx.x];
    __syncthreads();
    values[threadIdx.x] = staged[255 - threadIdx.x];
  }

  void run(float *values) { reverse<<<1, 256, 256>>>(values); }
good: |
  __global__ void reverse(float *values) {
    extern __shared__ float staged[];
    staged[threadIdx.x] = values[threadIdx.x];
    __syncthreads();
    values[threadIdx.x] = staged[255 - threadIdx.x];
  }

  void run(float *values) { reverse<<<1, 256, 256 * sizeof(float)>>>(values); }
