// Unfolds the 3x3 patches of an image into rows of nine values.
__global__ void unfold(const float *image, float *patches, int width, int total) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= total)
    return;
  int patch = i / 9, tap = i % 9;
  int y = patch / (width - 2) + tap / 3;
  int x = patch % (width - 2) + tap % 3;
  float pixel = image[y * width + x];
  patches[i] = pixel;
}

static int blocksFor(int items, int threads) { return (items + threads - 1) / threads; }

void launch(void *a, void *b, void *c, int n) {
  int width = n / 16;
  int total = (width - 2) * (width - 2) * 9;
  unfold<<<blocksFor(total, 256), 256>>>((float *)a, (float *)b, width, total);
}
