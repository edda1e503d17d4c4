// Neighbouring lanes call different math functions, K times.
// K: 1 8 64
__global__ void shape(const float *in, float *out) {
  const int i = blockIdx.x * 256 + threadIdx.x;
  float x = in[i];
  for (int k = 0; k < K; ++k)
    switch ((CURED ? threadIdx.x / 32 : threadIdx.x) % 4) {
    case 0:
      x = sinf(x);
      break;
    case 1:
      x = logf(x + 2);
      break;
    case 2:
      x = tanhf(x);
      break;
    default:
      x = expf(-x);
    }
  out[i] = x;
}

void launch(float *a, float *b, float *c) { shape<<<65536, 256>>>(a, b); }
