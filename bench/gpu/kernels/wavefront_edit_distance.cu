// Fills a 32x32 table of edit distances one anti-diagonal at a time.
__global__ void editDistance(const int *costs, int *results) {
  __shared__ int table[33][33];
  int t = threadIdx.x;
  table[0][t + 1] = t + 1;
  table[t][0] = t;
  if (t == 0)
    table[32][0] = 32;
  for (int diagonal = 0; diagonal < 63; ++diagonal) {
    __syncthreads();
    int column = diagonal - t;
    if (column >= 0 && column < 32) {
      int cost = costs[(blockIdx.x * 32 + t) * 32 + column];
      int replace = table[t][column] + cost;
      int insert = table[t + 1][column] + 1;
      int erase = table[t][column + 1] + 1;
      table[t + 1][column + 1] = min(replace, min(insert, erase));
    }
  }
  __syncthreads();
  results[blockIdx.x * 32 + t] = table[32][t + 1];
}

void launch(void *a, void *b, void *c, int n) { editDistance<<<n / 128, 32>>>((int *)a, (int *)b); }
