// Moves particles that are structs of six words, with K steps of arithmetic.
// K: 1 300
__global__ void move(float *p, int n) {
  const int i = blockIdx.x * 256 + threadIdx.x;
  float v[6];
  for (int k = 0; k < 6; ++k)
    v[k] = p[CURED ? k * n + i : i * 6 + k];
  for (int step = 0; step < K; ++step)
    for (int k = 0; k < 3; ++k)
      v[k] += v[k + 3] * v[(k + 1) % 3] * 1e-4F;
  for (int k = 0; k < 3; ++k)
    p[CURED ? k * n + i : i * 6 + k] = v[k];
}

void launch(float *a, float *b, float *c) { move<<<32768, 256>>>(a, 32768 * 256); }
