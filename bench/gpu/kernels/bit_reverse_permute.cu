// Puts complex samples in the order that a radix-2 FFT consumes them.
__global__ void permute(const float2 *in, float2 *out, int bits) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned mirrored = __brev(i) >> (32 - bits);
  float2 sample = in[i];
  out[mirrored] = sample;
}

void launch(void *a, void *b, void *c, int n) {
  permute<<<n / 64, 64>>>((float2 *)a, (float2 *)b, 10);
}
