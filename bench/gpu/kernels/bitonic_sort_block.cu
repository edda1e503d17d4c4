// Sorts 256 keys a block with a branch-free bitonic network.
__global__ void sortBlock(int *keys) {
  __shared__ int pool[256];
  unsigned t = threadIdx.x;
  int key = keys[blockIdx.x * 256 + t];
  for (unsigned run = 2; run <= 256; run *= 2) {
    for (unsigned gap = run / 2; gap > 0; gap /= 2) {
      pool[t] = key;
      __syncthreads();
      int other = pool[t ^ gap];
      bool keepSmaller = ((t & run) == 0) == ((t & gap) == 0);
      key = keepSmaller ? min(key, other) : max(key, other);
      __syncthreads();
    }
  }
  keys[blockIdx.x * 256 + t] = key;
}

void launch(void *a, void *b, void *c, int n) { sortBlock<<<n / 256, 256>>>((int *)a); }
