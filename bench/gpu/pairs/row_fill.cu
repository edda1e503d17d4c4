// Each thread fills a row of K words.
// K: 3 4 32
__global__ void fill(float *out, int rows) {
  const int i = blockIdx.x * 256 + threadIdx.x;
  for (int k = 0; k < K; ++k)
    out[CURED ? k * rows + i : i * K + k] = i + k;
}

void launch(float *a, float *b, float *c) { fill<<<16384, 256>>>(a, 16384 * 256); }
