// Multiplies a packed lower triangle by a vector, one row a thread.
__global__ void lowerTimesVector(const double *packed, const double *x, double *y) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  const double *entries = packed + row * (row + 1) / 2;
  double sum = 0;
  for (int column = 0; column <= row; ++column) {
    double entry = entries[column];
    double factor = x[column];
    sum += entry * factor;
  }
  y[row] = sum;
}

void launch(void *a, void *b, void *c, int n) {
  lowerTimesVector<<<n / 256, 64>>>((double *)a, (double *)b, (double *)c);
}
