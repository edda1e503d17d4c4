// Each thread masks one 64-byte message with a 64-byte key.
__global__ void mask(const int4 *messages, const int4 *key, int4 *out) {
  int message = blockIdx.x * blockDim.x + threadIdx.x;
  for (int part = 0; part < 4; ++part) {
    int4 m = messages[message * 4 + part];
    int4 k = key[part];
    out[message * 4 + part] = make_int4(m.x ^ k.x, m.y ^ k.y, m.z ^ k.z, m.w ^ k.w);
  }
}

void launch(void *a, void *b, void *c, int n) {
  mask<<<n / 128, 128>>>((int4 *)a, (int4 *)b, (int4 *)c);
}
