constexpr int kBlock = 64, kDepth = 8, kMicro = 4;

// Each thread accumulates a 4x4 patch of adjacent outputs.
__global__ void gemm(const float *a, const float *b, float *c, int n) {
  __shared__ float left[kDepth][kBlock];
  __shared__ float right[kDepth][kBlock];
  int t = threadIdx.x;
  int patchRow = t / 16 * kMicro, patchColumn = t % 16 * kMicro;
  int top = blockIdx.y * kBlock, first = blockIdx.x * kBlock;
  float sums[kMicro][kMicro] = {};
  for (int base = 0; base < n; base += kDepth) {
    for (int i = t; i < kBlock * kDepth; i += 256) {
      left[i % kDepth][i / kDepth] = a[(top + i / kDepth) * n + base + i % kDepth];
      right[i / kBlock][i % kBlock] = b[(base + i / kBlock) * n + first + i % kBlock];
    }
    __syncthreads();
    for (int k = 0; k < kDepth; ++k) {
      float fromLeft[kMicro], fromRight[kMicro];
      for (int i = 0; i < kMicro; ++i) {
        fromLeft[i] = left[k][patchRow + i];
        fromRight[i] = right[k][patchColumn + i];
      }
      for (int i = 0; i < kMicro; ++i)
        for (int j = 0; j < kMicro; ++j)
          sums[i][j] += fromLeft[i] * fromRight[j];
    }
    __syncthreads();
  }
  for (int i = 0; i < kMicro; ++i)
    for (int j = 0; j < kMicro; ++j)
      c[(top + patchRow + i) * n + first + patchColumn + j] = sums[i][j];
}

void launch(void *a, void *b, void *c, int n) {
  gemm<<<dim3(2, 2), 256>>>((float *)a, (float *)b, (float *)c, n);
}
