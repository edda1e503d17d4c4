// K divisions by a parameter. The twin has it as a constant.
// K: 2 128
__global__ void digits(const float *in, int *out, int base) {
  const int i = blockIdx.x * 256 + threadIdx.x;
  int x = __float_as_int(in[i]), sum = 0;
  for (int k = 0; k < K; ++k)
    sum += (x + k * 977) / (CURED ? 37 : base);
  out[i] = sum;
}

void launch(float *a, float *b, float *c) { digits<<<65536, 256>>>(a, (int *)b, 37); }
