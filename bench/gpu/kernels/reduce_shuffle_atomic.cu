__device__ float warpSum(float value) {
  for (int distance = 16; distance > 0; distance /= 2)
    value += __shfl_down_sync(0xffffffff, value, distance);
  return value;
}

// Sums squares: shuffles within a warp, shared memory across warps, an atomic across blocks.
__global__ void sumOfSquares(const float4 *in, float *total, int count) {
  __shared__ float perWarp[32];
  float sum = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
    float4 v = in[i];
    sum += v.x * v.x + v.y * v.y + v.z * v.z + v.w * v.w;
  }
  sum = warpSum(sum);
  if (threadIdx.x % warpSize == 0)
    perWarp[threadIdx.x / warpSize] = sum;
  __syncthreads();
  if (threadIdx.x < warpSize) {
    sum = threadIdx.x < blockDim.x / warpSize ? perWarp[threadIdx.x] : 0;
    sum = warpSum(sum);
    if (threadIdx.x == 0)
      atomicAdd(total, sum);
  }
}

void launch(void *a, void *b, void *c, int n) {
  sumOfSquares<<<6, 512>>>((float4 *)a, (float *)b, 16 * n);
}
