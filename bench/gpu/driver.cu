// Runs one benchmark kernel: link this with a file that defines launch().
#include <cstdio>
#include <cstdlib>

void launch(void *a, void *b, void *c, int n);

namespace {

constexpr size_t kBufferBytes = size_t{64} << 20;
constexpr int kProblemSize = 1024;

void check(cudaError_t status, const char *step) {
  if (status == cudaSuccess)
    return;
  std::fprintf(stderr, "%s failed: %s\n", step, cudaGetErrorString(status));
  std::exit(EXIT_FAILURE);
}

void *zeroedBuffer() {
  void *buffer = nullptr;
  check(cudaMalloc(&buffer, kBufferBytes), "allocating a buffer");
  check(cudaMemset(buffer, 0, kBufferBytes), "zeroing a buffer");
  return buffer;
}

} // namespace

int main() {
  void *a = zeroedBuffer(), *b = zeroedBuffer(), *c = zeroedBuffer();
  launch(a, b, c, kProblemSize);
  check(cudaGetLastError(), "launching the kernel");
  check(cudaDeviceSynchronize(), "running the kernel");
  return EXIT_SUCCESS;
}
