// Packs an image whose rows are three elements longer than its width.
__global__ void pack(const short *in, int inPitch, short *out, int width, int height) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height)
    return;
  short pixel = in[y * inPitch + x];
  out[y * width + x] = pixel;
}

void launch(void *a, void *b, void *c, int n) {
  pack<<<dim3(n / 64, 16), dim3(64, 2)>>>((short *)a, n + 3, (short *)b, n, 31);
}
