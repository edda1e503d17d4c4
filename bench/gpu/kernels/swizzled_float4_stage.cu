// Turns rows of eight float4 into columns through a tile with an XOR swizzle.
__global__ void restage(const float4 *in, float4 *out) {
  __shared__ float4 tile[32][8];
  int t = threadIdx.x;
  int row = t >> 3, chunk = t & 7;
  float4 fetched = in[blockIdx.x * 256 + t];
  tile[row][chunk ^ (row & 3)] = fetched;
  __syncthreads();
  int lane = t & 31, warp = t >> 5;
  float4 turned = tile[lane][warp ^ (lane & 3)];
  out[blockIdx.x * 256 + t] = turned;
}

void launch(void *a, void *b, void *c, int n) {
  restage<<<n / 64, 256>>>((float4 *)a, (float4 *)b);
}
