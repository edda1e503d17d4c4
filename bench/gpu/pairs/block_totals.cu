// Each thread sums K words, and adds them to an address for its block.
// K: 1 64
__global__ void total(const float *in, float *out) {
  float sum = 0;
  for (int k = 0; k < K; ++k)
    sum += in[(blockIdx.x * K + k) * 256 + threadIdx.x];
  for (int distance = 16; CURED && distance > 0; distance /= 2)
    sum += __shfl_down_sync(0xffffffff, sum, distance);
  if (!CURED || threadIdx.x % 32 == 0)
    atomicAdd(out + blockIdx.x, sum);
}

void launch(float *a, float *b, float *c) { total<<<131072 / K, 256>>>(a, b); }
