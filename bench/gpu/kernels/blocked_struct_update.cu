struct Packet {
  float x[8], speed[8], age[8];
};

// Advances particles that are stored in packets of eight.
__global__ void advance(Packet *packets, float dt) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  Packet &packet = packets[i / 8];
  float speed = packet.speed[i % 8];
  float x = packet.x[i % 8];
  packet.x[i % 8] = x + speed * dt;
}

void launch(void *a, void *b, void *c, int n) { advance<<<n / 256, 256>>>((Packet *)a, 0.01f); }
