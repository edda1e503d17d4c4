// Transposes through a tile of K by K.
// K: 16 32
__global__ void flip(const float *in, float *out, int n) {
  __shared__ float tile[K][K + CURED];
  tile[threadIdx.y][threadIdx.x] =
      in[(blockIdx.y * K + threadIdx.y) * n + blockIdx.x * K + threadIdx.x];
  __syncthreads();
  out[(blockIdx.x * K + threadIdx.y) * n + blockIdx.y * K + threadIdx.x] =
      tile[threadIdx.x][threadIdx.y];
}

void launch(float *a, float *b, float *c) {
  flip<<<dim3(4096 / K, 4096 / K), dim3(K, K)>>>(a, b, 4096);
}
