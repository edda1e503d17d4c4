// Each thread sums K words, and adds them to one address.
// K: 1 128 2048
__global__ void total(const float *in, float *out) {
  float sum = 0;
  for (int k = 0; k < K; ++k)
    sum += in[(blockIdx.x * K + k) * 256 + threadIdx.x];
  for (int distance = 16; CURED && distance > 0; distance /= 2)
    sum += __shfl_down_sync(0xffffffff, sum, distance);
  if (!CURED || threadIdx.x % 32 == 0)
    atomicAdd(out, sum);
}

void launch(float *a, float *b, float *c) { total<<<(K == 1 ? 16384 : 1048576 / K), 256>>>(a, b); }
