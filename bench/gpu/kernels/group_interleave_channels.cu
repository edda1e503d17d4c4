#include <cooperative_groups.h>

namespace cg = cooperative_groups;

// Interleaves four planes, staging in shared memory so that the output is contiguous.
__global__ void interleave(const int *planes, int *out, int planeSize) {
  __shared__ int staged[4 * 128];
  cg::thread_block block = cg::this_thread_block();
  int rank = block.thread_rank();
  int element = cg::this_grid().thread_rank();
  for (int plane = 0; plane < 4; ++plane)
    staged[plane * 128 + rank] = planes[plane * planeSize + element];
  block.sync();
  for (int i = rank; i < 4 * 128; i += block.size()) {
    int value = staged[i % 4 * 128 + i / 4];
    out[blockIdx.x * 4 * 128 + i] = value;
  }
}

void launch(void *a, void *b, void *c, int n) {
  interleave<<<n / 128, dim3(16, 8)>>>((int *)a, (int *)b, n);
}
