// Copies with cp.async, in each width, to rows and to columns.
#define COPY(level, bytes, to, from)                                                               \
  asm volatile("cp.async." #level                                                                  \
               ".shared.global [%0], [%1], %2;" ::"r"((unsigned)__cvta_generic_to_shared(to)),     \
               "l"(from), "n"(bytes))

__global__ void stage(const float *in, float *out) {
  __shared__ __align__(128) float tile[64][32];
  int t = threadIdx.x;
  const float *from = in + blockIdx.x * 8192;
  COPY(ca, 4, &tile[0][t], from + t);
  COPY(ca, 4, &tile[t][0], from + t);
  COPY(ca, 4, &tile[t / 16][t % 16 * 2], from + t);
  COPY(ca, 4, &tile[0][t], from + t * 32);
  COPY(ca, 8, &tile[t / 16][t % 16 * 2], from + t * 2);
  COPY(ca, 8, &tile[t][0], from + t * 2);
  COPY(ca, 16, &tile[t / 8][t % 8 * 4], from + t * 4);
  COPY(ca, 16, &tile[t][0], from + t * 4);
  COPY(ca, 16, &tile[t / 2][t % 2 * 4], from + t / 2 * 256 + t % 2 * 4);
  COPY(cg, 16, &tile[t / 8][t % 8 * 4], from + t * 4);
  COPY(cg, 16, &tile[t][0], from + t * 4);
  COPY(cg, 16, &tile[t / 8][(t % 8 ^ t / 8) * 4], from + t / 8 * 256 + t % 8 * 4);
  COPY(cg, 16, &tile[t / 2][t % 2 * 4], from + t / 2 * 256 + t % 2 * 4);
  COPY(cg, 16, &tile[t / 8][t % 8 * 4], from + t / 4 * 256 + t % 4 * 4);
  COPY(cg, 16, &tile[0][0] + t / 4 * 20 + t % 4 * 4, from + t / 4 * 256 + t % 4 * 4);
  COPY(cg, 16, &tile[0][0] + t / 8 * 36 + t % 8 * 4, from + t / 8 * 256 + t % 8 * 4);
  COPY(cg, 16, &tile[t / 8][t % 8 * 4], from + t * 256);
  asm volatile("cp.async.wait_all;" ::: "memory");
  __syncthreads();
  out[blockIdx.x * 32 + t] = tile[0][t];
}

void launch(void *a, void *b, void *c, int n) { stage<<<n / 16, 32>>>((float *)a, (float *)b); }
