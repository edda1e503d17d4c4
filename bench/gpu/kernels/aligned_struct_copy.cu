struct alignas(16) Ray {
  float origin[3], nearest;
  float direction[3], farthest;
};

// Copies whole 32-byte records in reverse order.
__global__ void reverse(const Ray *in, Ray *out, int count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  Ray ray = in[i];
  out[count - 1 - i] = ray;
}

void launch(void *a, void *b, void *c, int n) { reverse<<<n / 128, 128>>>((Ray *)a, (Ray *)b, n); }
