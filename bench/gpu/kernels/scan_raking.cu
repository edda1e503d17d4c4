// Each thread of the first warp scans its own segment of a shared array.
__global__ void scanSegments(float *data, int segment) {
  extern __shared__ float staged[];
  float *mine = data + blockIdx.x * blockDim.x;
  staged[threadIdx.x] = mine[threadIdx.x];
  __syncthreads();
  if (threadIdx.x < 32) {
    float running = 0;
    for (int i = 0; i < segment; ++i) {
      running += staged[threadIdx.x * segment + i];
      staged[threadIdx.x * segment + i] = running;
    }
  }
  __syncthreads();
  mine[threadIdx.x] = staged[threadIdx.x];
}

void launch(void *a, void *b, void *c, int n) {
  const int threads = 384;
  scanSegments<<<n / 128, threads, threads * sizeof(float)>>>((float *)a, threads / 32);
}
