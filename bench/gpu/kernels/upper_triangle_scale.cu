// Scales the upper triangle of a matrix, one row a block.
__global__ void scaleUpper(float *matrix, const float *scales, int n) {
  int row = blockIdx.x;
  float scale = scales[row];
  for (int column = row + threadIdx.x; column < n; column += blockDim.x) {
    float entry = matrix[row * n + column];
    matrix[row * n + column] = entry * scale;
  }
}

void launch(void *a, void *b, void *c, int n) { scaleUpper<<<n, 96>>>((float *)a, (float *)b, n); }
