// Computes A times the transpose of B; each thread owns two rows of one column.
template <typename T, int Tile> __global__ void gemmNT(const T *a, const T *b, T *c, int n) {
  __shared__ T rowsOfA[2 * Tile][Tile];
  __shared__ T rowsOfB[Tile][Tile + 1];
  int x = threadIdx.x, y = threadIdx.y;
  int row = blockIdx.y * 2 * Tile + y;
  T upper = 0, lower = 0;
  for (int base = 0; base < n; base += Tile) {
    rowsOfA[y][x] = a[row * n + base + x];
    rowsOfA[y + Tile][x] = a[(row + Tile) * n + base + x];
    rowsOfB[y][x] = b[(blockIdx.x * Tile + y) * n + base + x];
    __syncthreads();
    for (int k = 0; k < Tile; ++k) {
      T factor = rowsOfB[x][k];
      upper += rowsOfA[y][k] * factor;
      lower += rowsOfA[y + Tile][k] * factor;
    }
    __syncthreads();
  }
  c[row * n + blockIdx.x * Tile + x] = upper;
  c[(row + Tile) * n + blockIdx.x * Tile + x] = lower;
}

void launch(void *a, void *b, void *c, int n) {
  gemmNT<double, 16><<<dim3(2, 2), dim3(16, 16)>>>((double *)a, (double *)b, (double *)c, n);
}
