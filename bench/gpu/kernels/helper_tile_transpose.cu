template <int Pitch> __device__ void fetchTile(short (*tile)[Pitch], const short *from, int n) {
  for (int row = threadIdx.y; row < 32; row += blockDim.y) {
    short value = from[row * n + threadIdx.x];
    tile[row][threadIdx.x] = value;
  }
}

template <int Pitch> __device__ void emitTransposed(short (*tile)[Pitch], short *to, int n) {
  for (int row = threadIdx.y; row < 32; row += blockDim.y) {
    short value = tile[threadIdx.x][row];
    to[row * n + threadIdx.x] = value;
  }
}

// Transposes 16-bit samples; helper functions make every access.
__global__ void transpose(const short *in, short *out, int n) {
  __shared__ short tile[32][40];
  fetchTile(tile, in + (blockIdx.y * n + blockIdx.x) * 32, n);
  __syncthreads();
  emitTransposed(tile, out + (blockIdx.x * n + blockIdx.y) * 32, n);
}

void launch(void *a, void *b, void *c, int n) {
  transpose<<<dim3(8, 8), dim3(32, 8)>>>((short *)a, (short *)b, n);
}
