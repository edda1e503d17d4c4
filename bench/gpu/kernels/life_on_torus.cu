__device__ int wrap(int i, int size) { return (i + size) % size; }

// One generation of the Game of Life on a board whose edges meet.
__global__ void generation(const char *board, char *next, int size) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y;
  int alive = 0;
  for (int dy = -1; dy <= 1; ++dy)
    for (int dx = -1; dx <= 1; ++dx)
      alive += board[wrap(y + dy, size) * size + wrap(x + dx, size)];
  int self = board[y * size + x];
  next[y * size + x] = (alive == 3) | (self & (alive == 4));
}

void launch(void *a, void *b, void *c, int n) {
  generation<<<dim3(2, n / 4), 128>>>((char *)a, (char *)b, n / 4);
}
