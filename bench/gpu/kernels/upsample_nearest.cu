// Enlarges an image by a power of two.
__global__ void upsample(const uchar4 *in, uchar4 *out, int outWidth, int shift) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  uchar4 pixel = in[(y >> shift) * (outWidth >> shift) + (x >> shift)];
  out[y * outWidth + x] = pixel;
}

static dim3 cover(int width, int height, dim3 block) {
  return dim3((width + block.x - 1) / block.x, (height + block.y - 1) / block.y);
}

void launch(void *a, void *b, void *c, int n) {
  dim3 block;
  block.x = 2;
  block.y = 32;
  upsample<<<cover(n, 64, block), block>>>((uchar4 *)a, (uchar4 *)b, n, 1);
}
