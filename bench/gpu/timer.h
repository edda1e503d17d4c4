// Times a launch on three buffers of 1 GiB: the median of 9 means over 4 launches, in microseconds.
#pragma once

#include <algorithm>
#include <cstdio>
#include <cstdlib>

static __global__ void fillWithFractions(float *buffer) {
  const unsigned i = blockIdx.x * 256 + threadIdx.x;
  buffer[i] = 0.1F + (i * 2654435761U >> 8) * 4e-8F;
}

inline void printTime(void (*launch)(float *, float *, float *)) {
  static float *buffers[3];
  for (float *&buffer : buffers) {
    if (!buffer)
      cudaMalloc(&buffer, size_t{1} << 30);
    fillWithFractions<<<1 << 20, 256>>>(buffer);
  }
  cudaEvent_t start, stop;
  cudaEventCreate(&start);
  cudaEventCreate(&stop);
  float times[9];
  for (float &time : times) {
    for (int round = 0; round <= 4; ++round) {
      if (round == 1)
        cudaEventRecord(start);
      launch(buffers[0], buffers[1], buffers[2]);
    }
    cudaEventRecord(stop);
    cudaEventSynchronize(stop);
    cudaEventElapsedTime(&time, start, stop);
  }
  if (const cudaError_t error = cudaGetLastError())
    fprintf(stderr, "%s\n", cudaGetErrorString(error)), exit(1);
  std::sort(times, times + 9);
  printf("%.1f\n", times[4] * 250);
}
