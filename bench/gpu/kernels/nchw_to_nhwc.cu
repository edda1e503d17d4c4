struct Shape {
  int channels, height, width;
};

// Moves the channel of a tensor from the outermost position to the innermost.
__global__ void toChannelsLast(const float *in, float *out, Shape shape) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int channel = i % shape.channels;
  int pixel = i / shape.channels;
  float value = in[channel * shape.height * shape.width + pixel];
  out[i] = value;
}

static void convert(const float *in, float *out, Shape shape, int threads) {
  int elements = shape.channels * shape.height * shape.width;
  toChannelsLast<<<elements / threads, threads>>>(in, out, shape);
}

void launch(void *a, void *b, void *c, int n) {
  convert((float *)a, (float *)b, Shape{12, 16, n / 16}, 256);
}
