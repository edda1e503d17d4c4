#include <cuda_fp16.h>

// Adds a bias for each channel to activations in NHWC order.
__global__ void addBias(const __half *in, const __half *bias, __half *out, int channels) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  __half value = in[i];
  __half shift = bias[i % channels];
  out[i] = __hadd(value, shift);
}

void launch(void *a, void *b, void *c, int n) {
  addBias<<<n / 32, 192>>>((__half *)a, (__half *)b, (__half *)c, 24);
}
