// Normalizes an array of three-component vectors.
__global__ void normalize(const float3 *in, float3 *out, int count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count)
    return;
  float3 v = in[i];
  float scale = rsqrtf(v.x * v.x + v.y * v.y + v.z * v.z + 1e-9f);
  out[i] = make_float3(v.x * scale, v.y * scale, v.z * scale);
}

void launch(void *a, void *b, void *c, int n) {
  normalize<<<(n + 159) / 160, 160>>>((float3 *)a, (float3 *)b, n);
}
