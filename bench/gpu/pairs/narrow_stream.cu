// Scales elements of K bytes.
// K: 1 2 4
#include <type_traits>
using Element = std::conditional_t<K == 1, unsigned char, std::conditional_t<K == 2, short, int>>;
struct alignas(CURED ? 16 : K) Pack {
  Element part[CURED ? 16 / K : 1];
};

__global__ void scale(const Pack *in, Pack *out) {
  const int i = blockIdx.x * 256 + threadIdx.x;
  Pack pack = in[i];
  for (Element &part : pack.part)
    part *= 3;
  out[i] = pack;
}

void launch(float *a, float *b, float *c) {
  scale<<<(1 << 20) / sizeof(Pack), 256>>>((Pack *)a, (Pack *)b);
}
