level: warning
summary: a grid leaves most of the GPU idle, or copies from the host outweigh a kernel
explanation: |
  A GPU needs thousands of warps to keep its processors and its memory busy. A few blocks that each
  loop for long use a small part of it. That is a warning where the loop steps by the size of the
  grid, or works on one element at a time, so that more blocks are all it takes.

  The bus between host and device is about a hundred times slower than the device's memory. A copy
  in the loop around a launch is a warning if the host does nothing else with the data there. Other
  copies in that loop are notes, as are those that take ten times as long as their kernel.

  An Ascend core runs one block at a time, so the best grid has a block for each core. It is a warning
  if busy blocks use half the cores or fewer, or if a hybrid kernel has four short blocks or more
  for each core. That is Huawei's advice, and was not measured.
limits:
  - The grid and the trip counts must be constants in sight, and the kernel must take 20 microseconds.
  - Only `cudaMemcpy` and `hipMemcpy` of 64 KB or more are seen, and only for a kernel's own arguments.
language: cuda
bad: |
  __global__ void twice(float4 *values, int n) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
      float4 v = values[i];
      values[i] = make_float4(2 * v.x, 2 * v.y, 2 * v.z, 2 * v.w);
    }
  }

  void run(float4 *values) { twice<<<8, 256>>>(values, 1 << 22); }
good: |
  __global__ void twice(float4 *values, int n) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
      float4 v = values[i];
      values[i] = make_float4(2 * v.x, 2 * v.y, 2 * v.z, 2 * v.w);
    }
  }

  void run(float4 *values) { twice<<<4096, 256>>>(values, 1 << 22); }
gain: |
  The second runs 17.7 times as fast on an H100, with nvcc 13.0.
  `bench/rules/gain.py simt-launch-shape` measures it.
