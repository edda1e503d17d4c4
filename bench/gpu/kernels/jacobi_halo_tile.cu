constexpr int kWide = 32, kTall = 8;

// One Jacobi sweep through a shared tile; edge threads fetch the halo.
__global__ void jacobi(const float *in, float *out, int pitch) {
  __shared__ float tile[kTall + 2][kWide + 2];
  int tx = threadIdx.x + 1, ty = threadIdx.y + 1;
  int cell = (blockIdx.y * kTall + ty) * pitch + blockIdx.x * kWide + tx;
  tile[ty][tx] = in[cell];
  if (tx == 1) {
    tile[ty][0] = in[cell - 1];
    tile[ty][kWide + 1] = in[cell + kWide];
  }
  if (ty == 1) {
    tile[0][tx] = in[cell - pitch];
    tile[kTall + 1][tx] = in[cell + kTall * pitch];
  }
  __syncthreads();
  float across = tile[ty][tx - 1] + tile[ty][tx + 1];
  float down = tile[ty - 1][tx] + tile[ty + 1][tx];
  out[cell] = 0.25f * (across + down);
}

void launch(void *a, void *b, void *c, int n) {
  jacobi<<<dim3(n / kWide, 8), dim3(kWide, kTall)>>>((float *)a, (float *)b, n + 2);
}
