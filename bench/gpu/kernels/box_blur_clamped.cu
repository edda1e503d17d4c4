// A horizontal box blur that repeats the pixels at the edge.
__global__ void blur(const float *image, float *out, int width, int radius) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  float sum = 0;
  for (int dx = -radius; dx <= radius; ++dx) {
    int column = min(max(x + dx, 0), width - 1);
    sum += image[y * width + column];
  }
  out[y * width + x] = sum / (2 * radius + 1);
}

void launch(void *a, void *b, void *c, int n) {
  dim3 block(32, 4);
  dim3 grid(n / block.x, 8);
  blur<<<grid, block>>>((float *)a, (float *)b, n, 3);
}
