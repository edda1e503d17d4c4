// Transposes with no tile, in blocks K threads wide. The twin is a copy.
// K: 8 32
__global__ void flip(const float *in, float *out, int n) {
  const int x = blockIdx.x * K + threadIdx.x, y = blockIdx.y * (256 / K) + threadIdx.y;
  out[CURED ? y * n + x : x * n + y] = in[y * n + x];
}

void launch(float *a, float *b, float *c) {
  flip<<<dim3(8192 / K, 8192 * K / 256), dim3(K, 256 / K)>>>(a, b, 8192);
}
