// Finds the maximum of each column with a block four columns wide.
__global__ void columnMax(const float *matrix, float *maxima, int rows, int columns) {
  __shared__ float partial[4][64];
  int column = blockIdx.x * 4 + threadIdx.x;
  float best = -1e30f;
  for (int row = threadIdx.y; row < rows; row += blockDim.y)
    best = fmaxf(best, matrix[row * columns + column]);
  partial[threadIdx.x][threadIdx.y] = best;
  for (int active = blockDim.y / 2; active > 0; active >>= 1) {
    __syncthreads();
    if (threadIdx.y < active) {
      best = fmaxf(best, partial[threadIdx.x][threadIdx.y + active]);
      partial[threadIdx.x][threadIdx.y] = best;
    }
  }
  if (threadIdx.y == 0)
    maxima[column] = best;
}

void launch(void *a, void *b, void *c, int n) {
  columnMax<<<n / 4, dim3(4, 64)>>>((float *)a, (float *)b, 256, n);
}
