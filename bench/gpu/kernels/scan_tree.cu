// A work-efficient inclusive scan of two elements a thread.
__global__ void scan(const int *in, int *out, int count) {
  extern __shared__ int sums[];
  int t = threadIdx.x, base = blockIdx.x * count;
  sums[2 * t] = in[base + 2 * t];
  sums[2 * t + 1] = in[base + 2 * t + 1];
  for (int step = 1; step < count; step *= 2) {
    __syncthreads();
    int node = (t + 1) * 2 * step - 1;
    if (node < count)
      sums[node] += sums[node - step];
  }
  for (int step = count / 4; step > 0; step /= 2) {
    __syncthreads();
    int node = (t + 1) * 2 * step - 1;
    if (node + step < count)
      sums[node + step] += sums[node];
  }
  __syncthreads();
  out[base + t] = sums[t];
  out[base + t + count / 2] = sums[t + count / 2];
}

void launch(void *a, void *b, void *c, int n) {
  int count = n / 2;
  scan<<<8, count / 2, count * sizeof(int)>>>((int *)a, (int *)b, count);
}
