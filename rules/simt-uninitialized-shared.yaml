level: warning
summary: a thread reads shared memory that no thread has written
explanation: |
  Shared memory starts with whatever an earlier block left there. The slots of warps that a small block
  lacks, and the end of a tile in the last block, are often read without having been written.
limits:
  - It needs a launch in sight, and every store to the array at a known address.
  - Whether the value is used is not known. In the last block, only threads that store a result count.
language: cuda
bad: |
  __global__ void total(const float *in, float *out) {
    __shared__ float parts[32];
    if (threadIdx.x % 32 == 0)
      parts[threadIdx.x / 32] = in[threadIdx.x / 32];
    __syncthreads();
    if (threadIdx.x < 32)
      out[threadIdx.x] = parts[threadIdx.x];
  }

  void run(const float *in, float *out) { total<<<1, 256>>>(in, out); }
good: |
  __global__ void total(const float *in, float *out) {
    __shared__ float parts[32];
    if (threadIdx.x % 32 == 0)
      parts[threadIdx.x / 32] = in[threadIdx.x / 32];
    __syncthreads();
    if (threadIdx.x < 32)
      out[threadIdx.x] = threadIdx.x < 8 ? parts[threadIdx.x] : 0;
  }

  void run(const float *in, float *out) { total<<<1, 256>>>(in, out); }
