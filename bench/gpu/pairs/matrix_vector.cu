// A thread for each row of K words. The twin has the matrix transposed.
// K: 16 64 500
__global__ void apply(const float *m, const float *x, float *y, int rows) {
  const int i = blockIdx.x * 256 + threadIdx.x;
  float sum = 0;
  for (int k = 0; k < K; ++k)
    sum += m[CURED ? k * rows + i : i * K + k] * x[k];
  y[i] = sum;
}

void launch(float *a, float *b, float *c) { apply<<<2048, 256>>>(a, b, c, 2048 * 256); }
