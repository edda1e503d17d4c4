struct Body {
  float2 position;
  float2 velocity;
  double mass;
  short kind;
  char flags;
};

// Gathers the members that a renderer needs.
__global__ void gather(const Body *bodies, float2 *positions, short *kinds) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float2 position = bodies[i].position;
  short kind = bodies[i].kind;
  positions[i] = position;
  kinds[i] = kind;
}

void launch(void *a, void *b, void *c, int n) {
  gather<<<n / 64, 64>>>((Body *)a, (float2 *)b, (short *)c);
}
