// Adds up the columns of an integer matrix, in the first member of a record for each column.
__global__ void columnSums(const int *matrix, int *totals, int rows) {
  __shared__ int records[64][2];
  if (threadIdx.y == 0)
    records[threadIdx.x][0] = 0;
  __syncthreads();
  for (int row = blockIdx.x * blockDim.y + threadIdx.y; row < rows; row += gridDim.x * blockDim.y) {
    int entry = matrix[row * 64 + threadIdx.x];
    atomicAdd(&records[threadIdx.x][0], entry);
  }
  __syncthreads();
  if (threadIdx.y == 0) {
    int total = records[threadIdx.x][0];
    atomicAdd(totals + threadIdx.x, total);
  }
}

void launch(void *a, void *b, void *c, int n) {
  columnSums<<<8, dim3(64, 4)>>>((int *)a, (int *)b, n);
}
