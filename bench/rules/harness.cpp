// Prints the seconds that one call of an example takes. The example and calls.h are included ahead.
#include <chrono>
#include <cstdio>
#include <cstdlib>

int main() {
  constexpr size_t kBytes = 64 << 20;
  float *a = nullptr;
  float *b = nullptr;
#ifdef __CUDACC__
  if (cudaMalloc(&a, kBytes) || cudaMalloc(&b, kBytes) || cudaMemset(a, 0, kBytes))
    return 1;
  const auto finish = [] { return cudaDeviceSynchronize() == cudaSuccess; };
#else
  a = static_cast<float *>(std::calloc(kBytes, 1));
  b = static_cast<float *>(std::calloc(kBytes, 1));
  const auto finish = [] { return true; };
#endif
  // The least of many short rounds leaves out what other processes take.
  constexpr int kCalls = 20;
  double least = 1e9;
  for (int round = 0; round < 30; ++round) {
    const auto start = std::chrono::steady_clock::now();
    for (int call = 0; call < kCalls; ++call)
      work(a, b);
    if (!finish())
      return 1;
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    least = taken.count() < least ? taken.count() : least;
  }
  std::printf("%.9g\n", least / kCalls);
}
