// Literals make double work of K steps on floats.
// K: 1 64
#if CURED
#define REAL(x) x##F
#else
#define REAL(x) x
#endif
__global__ void smooth(const float *in, float *out) {
  const int i = blockIdx.x * 256 + threadIdx.x;
  float x = in[i];
  for (int k = 0; k < K; ++k)
    x = x * REAL(0.3) + REAL(0.1);
  out[i] = x;
}
#undef REAL

void launch(float *a, float *b, float *c) { smooth<<<131072, 256>>>(a, b); }
