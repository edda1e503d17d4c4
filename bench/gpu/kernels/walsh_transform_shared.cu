// A Walsh-Hadamard transform of 512 points a block.
__global__ void walsh(float *data) {
  __shared__ float work[512];
  int t = threadIdx.x;
  float *mine = data + blockIdx.x * 512;
  for (int i = t; i < 512; i += 256)
    work[i] = mine[i];
  for (int span = 1; span < 512; span <<= 1) {
    __syncthreads();
    int low = t & (span - 1);
    int first = ((t - low) << 1) + low;
    float u = work[first];
    float v = work[first + span];
    work[first] = u + v;
    work[first + span] = u - v;
  }
  __syncthreads();
  for (int i = t; i < 512; i += 256)
    mine[i] = work[i];
}

void launch(void *a, void *b, void *c, int n) { walsh<<<n / 128, 256>>>((float *)a); }
