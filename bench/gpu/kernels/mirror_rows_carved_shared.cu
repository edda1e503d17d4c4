// Mirrors and scales rows; one dynamic allocation holds both a double and a float array.
__global__ void scaleRows(const float *in, const double *gains, float *out, int width) {
  extern __shared__ double arena[];
  double *gain = arena;
  float *rows = (float *)(arena + width);
  int x = threadIdx.x, y = threadIdx.y;
  int at = (blockIdx.x * blockDim.y + y) * width + x;
  if (y == 0)
    gain[x] = gains[x];
  rows[x * blockDim.y + y] = in[at];
  __syncthreads();
  float mirrored = rows[(width - 1 - x) * blockDim.y + y];
  double factor = gain[x];
  out[at] = mirrored * factor;
}

void launch(void *a, void *b, void *c, int n) {
  const int width = 48, rows = 6;
  size_t bytes = width * (sizeof(double) + rows * sizeof(float));
  scaleRows<<<n / 64, dim3(width, rows), bytes>>>((float *)a, (double *)b, (float *)c, width);
}
