// Each thread keeps 16 counters in shared memory, and updates them K times.
// K: 4 64
__global__ void count(const float *in, float *out) {
  __shared__ float own[256 * 16];
  const int i = blockIdx.x * 256 + threadIdx.x;
  const auto at = [](int k) { return CURED ? k * 256 + threadIdx.x : threadIdx.x * 16 + k; };
  const float x = in[i];
  for (int k = 0; k < 16; ++k)
    own[at(k)] = x;
#pragma unroll 1
  for (int k = 0; k < K; ++k)
    own[at(k % 16)] += own[at((k + 5) % 16)];
  out[i] = own[at(3)];
}

void launch(float *a, float *b, float *c) { count<<<32768, 256>>>(a, b); }
