struct Vertex {
  float x, y, z, u, v;
};

// Copies whole 20-byte records.
__global__ void append(const Vertex *in, Vertex *out, int used) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[used + i] = in[i];
}

void launch(void *a, void *b, void *c, int n) {
  append<<<n / 256, 256>>>((Vertex *)a, (Vertex *)b, 7);
}
