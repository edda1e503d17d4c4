// Updates a slice whose start is chosen at the launch.
__global__ void axpy(double alpha, const double *x, double *y, int count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) {
    double term = x[i];
    double old = y[i];
    y[i] = old + alpha * term;
  }
}

void launch(void *a, void *b, void *c, int n) {
  axpy<<<n / 256, 256>>>(2.0, (double *)a + 1, (double *)b + 8, n - 8);
}
