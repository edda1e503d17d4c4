// A step-efficient scan that swaps between two shared buffers.
template <int Threads> __global__ void scan(const float *in, float *out) {
  __shared__ float buffers[2][Threads];
  int t = threadIdx.x, current = 0;
  buffers[0][t] = in[blockIdx.x * Threads + t];
  for (int reach = 1; reach < Threads; reach <<= 1) {
    __syncthreads();
    float sum = buffers[current][t];
    if (t >= reach)
      sum += buffers[current][t - reach];
    current ^= 1;
    buffers[current][t] = sum;
  }
  __syncthreads();
  if (t > 0)
    out[blockIdx.x * Threads + t] = buffers[current][t - 1];
}

void launch(void *a, void *b, void *c, int n) {
  scan<128><<<n / 128, 128>>>((float *)a, (float *)b);
}
