// Each thread sums a row of a shared tile that is K words wide.
// K: 4 8 16 32
__global__ void sums(const float *in, float *out) {
  __shared__ float tile[128][K + CURED];
  for (int k = 0; k < K; ++k)
    tile[(k * 128 + threadIdx.x) / K][threadIdx.x % K] =
        in[(blockIdx.x * K + k) * 128 + threadIdx.x];
  __syncthreads();
  float sum = 0;
  for (int k = 0; k < K; ++k)
    sum = sum * 0.5F + tile[threadIdx.x][k];
  out[blockIdx.x * 128 + threadIdx.x] = sum;
}

void launch(float *a, float *b, float *c) { sums<<<524288 / K, 128>>>(a, b); }
