// Blocks of K threads.
// K: 8 48 200
__global__ void add(const float *x, const float *y, float *out, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    out[i] = x[i] + y[i];
}
constexpr int kThreads = CURED ? (K < 32 ? 128 : (K + 31) / 32 * 32) : K;

void launch(float *a, float *b, float *c) {
  add<<<((1 << 24) + kThreads - 1) / kThreads, kThreads>>>(a, b, c, 1 << 24);
}
