// A grid-stride loop in only K blocks.
// K: 1 16 1024
__global__ void scale(const float *in, float *out, int n) {
  for (int i = blockIdx.x * 256 + threadIdx.x; i < n; i += gridDim.x * 256)
    out[i] = 2 * in[i];
}

void launch(float *a, float *b, float *c) { scale<<<CURED ? 4096 : K, 256>>>(a, b, 1 << 24); }
