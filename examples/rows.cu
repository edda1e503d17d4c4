// Two ways to sum the rows of a matrix, of which lanelint reports the first, and a divergent
// branch.
__global__ void threadPerRow(const float *matrix, float *sums, int n) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= n)
    return;
  float sum = 0;
  for (int column = 0; column < n; ++column)
    sum += matrix[row * n + column];
  sums[row] = sum;
}

__global__ void warpPerRow(const float *matrix, float *sums, int n) {
  const int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
  if (row >= n)
    return;
  float sum = 0;
  for (int column = threadIdx.x % 32; column < n; column += 32)
    sum += matrix[row * n + column];
  for (int distance = 16; distance > 0; distance /= 2)
    sum += __shfl_down_sync(0xffffffff, sum, distance);
  if (threadIdx.x % 32 == 0)
    sums[row] = sum;
}

__global__ void settle(float *sums) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  float value = sums[i];
  if (i % 2 == 0) {
    for (int step = 0; step < 50; ++step)
      value = cosf(value);
  } else {
    for (int step = 0; step < 50; ++step)
      value = tanhf(value + 1);
  }
  sums[i] = value;
}

void launch(const float *matrix, float *sums, int n) {
  threadPerRow<<<(n + 127) / 128, 128>>>(matrix, sums, n);
  warpPerRow<<<(n + 3) / 4, 128>>>(matrix, sums, n);
  settle<<<n / 128, 128>>>(sums);
}
