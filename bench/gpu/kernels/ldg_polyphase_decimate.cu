// Filters a signal and keeps every third sample.
__global__ void decimate(const float *signal, const float *taps, float *out, int tapCount) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (int k = 0; k < tapCount; ++k) {
    float sample = __ldg(signal + 3 * i + k);
    float tap = __ldg(&taps[k]);
    sum = fmaf(sample, tap, sum);
  }
  out[i] = sum;
}

void launch(void *a, void *b, void *c, int n) {
  decimate<<<n / 128, 128>>>((float *)a, (float *)b, (float *)c, 15);
}
