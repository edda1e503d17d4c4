__device__ unsigned spread(unsigned v) {
  v = (v | v << 4) & 0x0f0f;
  v = (v | v << 2) & 0x3333;
  return (v | v << 1) & 0x5555;
}

// Stores a square image along a Z-order curve.
__global__ void toMorton(const short *image, short *curve, int width) {
  unsigned x = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned y = blockIdx.y;
  short texel = image[y * width + x];
  curve[spread(x) | spread(y) << 1] = texel;
}

void launch(void *a, void *b, void *c, int n) {
  int width = n / 8;
  toMorton<<<dim3(width / 64, width), 64>>>((short *)a, (short *)b, width);
}
