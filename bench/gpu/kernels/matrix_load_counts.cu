// Moves one, two and four matrices. The lanes past the last row give addresses that are not used.
#define AT(p) "r"((unsigned)__cvta_generic_to_shared(p))
#define LOAD1(r, p)                                                                                \
  asm volatile("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1];" : "=r"(r) : AT(p))
#define LOAD2(r, s, p)                                                                             \
  asm volatile("ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {%0, %1}, [%2];"                    \
               : "=r"(r), "=r"(s)                                                                  \
               : AT(p))
#define STORE4(p, r)                                                                               \
  asm volatile("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1, %1, %1, %1};" ::AT(p), "r"(r))

__global__ void counts(unsigned *out) {
  __shared__ uint4 tile[32][8];
  int lane = threadIdx.x;
  STORE4(&tile[lane][0], lane);
  STORE4(&tile[lane][lane % 8], lane);
  __syncthreads();
  unsigned a, b, c, d, e, f, g, h;
  LOAD1(a, &tile[lane][0]);
  LOAD1(b, &tile[lane][lane < 8 ? lane : 0]);
  LOAD2(c, d, &tile[lane][lane % 2]);
  LOAD2(e, f, &tile[lane][lane < 16 ? lane % 8 : 0]);
  LOAD2(g, h, &tile[0][lane / 2 % 8]);
  out[blockIdx.x * 32 + lane] = a ^ b ^ c ^ d ^ e ^ f ^ g ^ h;
}

void launch(void *a, void *b, void *c, int n) { counts<<<n / 16, 32>>>((unsigned *)a); }
