level: warning
summary: a barrier orders nothing
explanation: |
  A barrier makes every warp wait for the slowest. It is needed only if some array is written on one side of
  it and used on the other, up to the next barrier each way.
limits:
  - All global memory counts as one array, and the elements of an array are not told apart.
  - Barriers in templates and helpers are left alone, as are those near an atomic, a volatile access or a call that is not in sight.
language: cuda
bad: |
  __global__ void iterate(float *values) {
    float x = values[blockIdx.x * 1024 + threadIdx.x];
    __shared__ float first;
    if (threadIdx.x == 0)
      first = x;
    __syncthreads();
    const float step = first;
  #pragma unroll 1
    for (int k = 0; k < 256; ++k) {
      x = x * x + step;
      __syncthreads();
    }
    values[blockIdx.x * 1024 + threadIdx.x] = x;
  }

  void run(float *values) { iterate<<<4096, 1024>>>(values); }
good: |
  __global__ void iterate(float *values) {
    float x = values[blockIdx.x * 1024 + threadIdx.x];
    __shared__ float first;
    if (threadIdx.x == 0)
      first = x;
    __syncthreads();
    const float step = first;
  #pragma unroll 1
    for (int k = 0; k < 256; ++k) {
      x = x * x + step;
    }
    values[blockIdx.x * 1024 + threadIdx.x] = x;
  }

  void run(float *values) { iterate<<<4096, 1024>>>(values); }
