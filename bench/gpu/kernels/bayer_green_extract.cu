// Averages the two green samples of each 2x2 cell of a Bayer mosaic.
__global__ void green(const unsigned char *raw, unsigned char *out, int width) {
  int x = blockIdx.x * 16 + threadIdx.x;
  int y = blockIdx.y * 16 + threadIdx.y;
  int upper = raw[2 * y * width + 2 * x + 1];
  int lower = raw[(2 * y + 1) * width + 2 * x];
  out[y * (width / 2) + x] = (upper + lower) >> 1;
}

void launch(void *a, void *b, void *c, int n) {
  green<<<dim3(n / 32, 4), dim3(16, 16)>>>((unsigned char *)a, (unsigned char *)b, n);
}
