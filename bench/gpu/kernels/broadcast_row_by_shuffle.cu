// Lane 0 computes where its warp's row starts and hands that to the other lanes.
__global__ void negateRows(const float *in, float *out, int pitch) {
  int lane = threadIdx.x & 31;
  int start = 0;
  if (lane == 0)
    start = (blockIdx.x * (blockDim.x >> 5) + (threadIdx.x >> 5)) * pitch;
  start = __shfl_sync(0xffffffff, start, 0);
  float value = in[start + lane];
  out[start + lane] = -value;
}

void launch(void *a, void *b, void *c, int n) {
  negateRows<<<n / 16, 128>>>((float *)a, (float *)b, 36);
}
