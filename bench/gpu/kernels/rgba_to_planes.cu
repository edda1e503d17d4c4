// Splits RGBA pixels into four planes.
__global__ void split(const uchar4 *pixels, unsigned char *planes, int count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  uchar4 pixel = pixels[i];
  planes[i] = pixel.x;
  planes[count + i] = pixel.y;
  planes[2 * count + i] = pixel.z;
  planes[3 * count + i] = pixel.w;
}

void launch(void *a, void *b, void *c, int n) {
  int count = 5 * n + 16;
  split<<<count / 256, 256>>>((uchar4 *)a, (unsigned char *)b, count);
}
