#include <cooperative_groups.h>

namespace cg = cooperative_groups;

// Each group of eight lanes sums one short row.
__global__ void rowSums(const float *matrix, float *sums, int columns) {
  cg::thread_block block = cg::this_thread_block();
  cg::thread_block_tile<8> group = cg::tiled_partition<8>(block);
  int row = block.group_index().x * group.meta_group_size() + group.meta_group_rank();
  float sum = 0;
  for (int column = group.thread_rank(); column < columns; column += group.size())
    sum += matrix[row * columns + column];
  for (int mask = 4; mask > 0; mask /= 2)
    sum += group.shfl_xor(sum, mask);
  if (group.thread_rank() == 0)
    sums[row] = sum;
}

void launch(void *a, void *b, void *c, int n) {
  rowSums<<<n / 16, 128>>>((float *)a, (float *)b, 50);
}
