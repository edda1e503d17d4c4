#include <cuda_fp16.h>

// Multiplies the two halves of each row of a gated linear unit.
__global__ void gate(const __half2 *in, __half2 *out, int pairs) {
  const __half2 *row = in + blockIdx.x * 2 * pairs;
  for (int i = threadIdx.x; i < pairs; i += blockDim.x) {
    __half2 value = row[i];
    __half2 weight = row[pairs + i];
    out[blockIdx.x * pairs + i] = __hmul2(value, weight);
  }
}

void launch(void *a, void *b, void *c, int n) {
  gate<<<32, 128>>>((__half2 *)a, (__half2 *)b, n / 2 + 4);
}
