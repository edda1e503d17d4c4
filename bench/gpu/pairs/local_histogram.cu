// Each thread counts K values into an array of its own.
// K: 2 256
__global__ void count(const float *in, float *out) {
  const int i = blockIdx.x * 256 + threadIdx.x;
#if CURED
  __shared__ float columns[32][256];
#define OWN(k) columns[k][threadIdx.x]
#else
  float own[32];
#define OWN(k) own[k]
#endif
  for (int k = 0; k < 32; ++k)
    OWN(k) = 0;
  unsigned state = __float_as_uint(in[i]);
  for (int k = 0; k < K; ++k, state = state * 1664525 + 1013904223)
    OWN(state >> 27) += 1;
  out[i] = OWN(state >> 27);
#undef OWN
}

void launch(float *a, float *b, float *c) { count<<<8192, 256>>>(a, b); }
