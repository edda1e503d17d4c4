// Squares 5x5 matrices, several to a block and one thread to an entry.
template <int Order, int Batch> __global__ void square(const float *in, float *out) {
  __shared__ float matrices[Batch][Order][Order];
  int column = threadIdx.x, row = threadIdx.y, which = threadIdx.z;
  int at = ((blockIdx.x * Batch + which) * Order + row) * Order + column;
  matrices[which][row][column] = in[at];
  __syncthreads();
  float sum = 0;
  for (int k = 0; k < Order; ++k) {
    float across = matrices[which][row][k];
    float down = matrices[which][k][column];
    sum += across * down;
  }
  out[at] = sum;
}

template <int Order, int Batch> void squareAll(const float *in, float *out, int count) {
  square<Order, Batch><<<count / Batch, dim3(Order, Order, Batch)>>>(in, out);
}

void launch(void *a, void *b, void *c, int n) { squareAll<5, 7>((float *)a, (float *)b, n); }
