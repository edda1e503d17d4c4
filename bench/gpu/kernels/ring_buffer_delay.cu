// Mixes a signal with a delayed copy that lives in a ring buffer.
__global__ void echo(const float *ring, const float *dry, float *wet, int head, int capacity) {
  int t = blockIdx.x * blockDim.x + threadIdx.x;
  float delayed = ring[(head + t) % capacity];
  float direct = dry[t];
  wet[t] = direct + 0.4f * delayed;
}

void launch(void *a, void *b, void *c, int n) {
  echo<<<n / 128, 128>>>((float *)a, (float *)b, (float *)c, 613, n - 24);
}
