// A lane runs K iterations for each unit of its number.
// K: 1 32
__global__ void work(const float *in, float *out) {
  const int i = blockIdx.x * 1024 + threadIdx.x;
  float x = in[i];
  const int trips = K * (CURED ? blockIdx.x % 32 : threadIdx.x % 32);
  for (int k = 0; k < trips; ++k)
    x = x * x * 0.5F + 0.25F;
  out[i] = x;
}

void launch(float *a, float *b, float *c) { work<<<16384, 1024>>>(a, b); }
