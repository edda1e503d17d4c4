// Adds the load on each bar to the x and y forces at its two ends.
__global__ void splat(const float2 *loads, float *forcesXyz, float *magnitudes) {
  int bar = blockIdx.x * blockDim.x + threadIdx.x;
  float2 load = loads[bar];
  for (int end = 0; end < 2; ++end) {
    atomicAdd(&forcesXyz[3 * (bar + end)], load.x);
    atomicAdd(&forcesXyz[3 * (bar + end) + 1], load.y);
  }
  atomicAdd(&magnitudes[bar], fabsf(load.x) + fabsf(load.y));
}

void launch(void *a, void *b, void *c, int n) {
  splat<<<n / 256, 256>>>((float2 *)a, (float *)b, (float *)c);
}
