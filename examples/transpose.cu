// A tiled transposition whose tile is read down its columns.
constexpr int kTile = 32;

__global__ void transpose(const float *in, float *out, int n) {
  __shared__ float tile[kTile][kTile];
  int x = blockIdx.x * kTile + threadIdx.x;
  int y = blockIdx.y * kTile + threadIdx.y;
  tile[threadIdx.y][threadIdx.x] = in[y * n + x];
  __syncthreads();
  x = blockIdx.y * kTile + threadIdx.x;
  y = blockIdx.x * kTile + threadIdx.y;
  out[y * n + x] = tile[threadIdx.x][threadIdx.y];
}

void launch(const float *in, float *out, int n) {
  const dim3 block(kTile, kTile);
  transpose<<<dim3(n / kTile, n / kTile), block>>>(in, out, n);
}
