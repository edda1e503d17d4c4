// The forward sweep of many tridiagonal systems; the pointers advance by a step each turn.
__global__ void sweep(const double *interleaved, double *contiguous, int systems, int length) {
  int system = blockIdx.x * blockDim.x + threadIdx.x;
  if (system >= systems)
    return;
  const double *from = interleaved + system;
  double *to = contiguous + system * length;
  double carried = 0;
  for (double *end = to + length; to != end; ++to, from += systems) {
    double entry = *from;
    carried = entry - 0.25 * carried;
    *to = carried;
  }
}

void launch(void *a, void *b, void *c, int n) {
  sweep<<<(n + 99) / 100, 100>>>((double *)a, (double *)b, n, 21);
}
