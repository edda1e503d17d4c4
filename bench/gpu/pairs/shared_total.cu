// Each thread sums K words, and adds them to one shared word.
// K: 1 256
__global__ void total(const float *in, float *out) {
  __shared__ float all;
  if (threadIdx.x == 0)
    all = 0;
  __syncthreads();
  float sum = 0;
  for (int k = 0; k < K; ++k)
    sum += in[(blockIdx.x * K + k) * 256 + threadIdx.x];
  for (int distance = 16; CURED && distance > 0; distance /= 2)
    sum += __shfl_down_sync(0xffffffff, sum, distance);
  if (!CURED || threadIdx.x % 32 == 0)
    atomicAdd(&all, sum);
  __syncthreads();
  if (threadIdx.x == 0)
    out[blockIdx.x] = all;
}

void launch(float *a, float *b, float *c) { total<<<(K == 1 ? 65536 : 4096), 256>>>(a, b); }
