// Relaxes the cells of one colour of a checkerboard; the other lanes idle.
__global__ void relax(float *field, const float *source, int n, int colour) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y + 1;
  if (((x ^ y) & 1) != colour || x < 1 || x > n - 2)
    return;
  int at = y * n + x;
  float beside = field[at - 1] + field[at + 1];
  float vertical = field[at - n] + field[at + n];
  float forcing = source[at];
  field[at] = 0.25f * (beside + vertical - forcing);
}

void launch(void *a, void *b, void *c, int n) {
  const dim3 block(64, 4);
  relax<<<dim3(n / 64, 8), block>>>((float *)a, (float *)b, n, 1);
}
