// One lane in three does K steps of work.
// K: 10 500
__global__ void work(const float *in, float *out) {
  const int i = blockIdx.x * 384 + threadIdx.x;
  float x = in[i];
  if ((CURED ? threadIdx.x / 32 : threadIdx.x) % 3 == 0)
    for (int k = 0; k < K; ++k)
      x = x * x * 0.5F + 0.25F;
  out[i] = x;
}

void launch(float *a, float *b, float *c) { work<<<65536, 384>>>(a, b); }
