__device__ float3 attract(float4 self, float4 other, float3 pull) {
  float dx = other.x - self.x, dy = other.y - self.y, dz = other.z - self.z;
  float inverse = rsqrtf(dx * dx + dy * dy + dz * dz + 1e-4f);
  float strength = other.w * inverse * inverse * inverse;
  return make_float3(pull.x + dx * strength, pull.y + dy * strength, pull.z + dz * strength);
}

// All-pairs gravity, with bodies staged a block at a time.
__global__ void gravity(const float4 *bodies, float3 *pulls, int count) {
  extern __shared__ float4 staged[];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float4 self = bodies[i];
  float3 pull = {0, 0, 0};
  for (int first = 0; first < count; first += blockDim.x) {
    staged[threadIdx.x] = bodies[first + threadIdx.x];
    __syncthreads();
    for (int j = 0; j < blockDim.x; ++j) {
      float4 other = staged[j];
      pull = attract(self, other, pull);
    }
    __syncthreads();
  }
  pulls[i] = pull;
}

void launch(void *a, void *b, void *c, int n) {
  gravity<<<n / 128, 128, 128 * sizeof(float4)>>>((float4 *)a, (float3 *)b, n);
}
