// Reads 16x16 tiles of halves with ldmatrix from plain, padded and swizzled rows.
#define LOAD4(r, p)                                                                                \
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"                  \
               : "=r"(r.x), "=r"(r.y), "=r"(r.z), "=r"(r.w)                                        \
               : "r"((unsigned)__cvta_generic_to_shared(p)))

__global__ void fragments(const uint4 *in, uint4 *out) {
  __shared__ uint4 plain[16][8], padded[16][9], narrow[16][2], half[16][4];
  int t = threadIdx.x, row = t % 16, column = t % 32 / 16;
  uint4 fetched = in[blockIdx.x * 128 + t];
  plain[t / 8][t % 8] = fetched;
  padded[t / 8][t % 8] = fetched;
  narrow[t % 32 / 2][t % 2] = fetched;
  half[t % 64 / 4][t % 4] = fetched;
  __syncthreads();
  uint4 a, b, c, d, e, f;
  LOAD4(a, &plain[row][column]);
  LOAD4(b, &padded[row][column]);
  LOAD4(c, &plain[row][column ^ (row % 8)]);
  LOAD4(d, &narrow[row][column]);
  LOAD4(e, &half[row][column]);
  LOAD4(f, &plain[row / 2][column]);
  out[blockIdx.x * 128 + t] = {a.x ^ b.y, c.z ^ d.w, e.x, f.y};
}

void launch(void *a, void *b, void *c, int n) {
  fragments<<<n / 16, 128>>>((uint4 *)a, (uint4 *)b);
}
