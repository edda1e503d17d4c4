// Reads every Kth word.
// K: 2 4 16 32
__global__ void pick(const float *in, float *out) {
  const int i = blockIdx.x * 256 + threadIdx.x;
  out[i] = in[CURED ? i : i * K] + 1;
}

void launch(float *a, float *b, float *c) { pick<<<32768, 256>>>(a, b); }
