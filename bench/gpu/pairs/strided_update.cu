// Updates one field of a struct of K words.
// K: 2 4 16
__global__ void age(float *items) {
  const int i = blockIdx.x * 256 + threadIdx.x;
  items[CURED ? i : i * K] += 1;
}

void launch(float *a, float *b, float *c) { age<<<65536, 256>>>(a); }
