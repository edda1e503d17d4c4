level: warning
summary: the threads of a hybrid Ascend kernel move contiguous global data that a copy could stage
explanation: |
  An Ascend core has engines that copy between global memory and the unified buffer while its vector
  unit works. Threads that load and store global memory themselves wait for each access. Where a loop
  reads and writes only contiguous runs, copy tiles in, let the threads work in the buffer, and copy
  the results out.
limits:
  - It is for `__simt_vf__` functions whose kernel is launched in sight, and that move 32 KiB or more in a block.
  - A loop that also gathers or scatters gets no finding.
language: asc
bad: |
  __simt_vf__ inline void twice(__gm__ float *values, int n) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
      values[i] *= 2;
  }

  __global__ __vector__ void kernel(__gm__ float *values, int n) {
    asc_vf_call<twice>(dim3(2048), values, n);
  }

  void run(float *values) { kernel<<<64, 0>>>(values, 1 << 22); }
good: |
  #include "c_api/asc_simd.h"

  __simt_vf__ inline void twice(__ubuf__ float *tile, int n) {
    for (int i = threadIdx.x; i < n; i += blockDim.x)
      tile[i] *= 2;
  }

  __global__ __vector__ void kernel(__gm__ float *values, int n) {
    __ubuf__ float tile[8192];
    for (int at = block_idx * 8192; at < n; at += block_num * 8192) {
      const int count = n - at < 8192 ? n - at : 8192;
      asc_copy_gm2ub_align_sync(tile, values + at, count * sizeof(float));
      asc_vf_call<twice>(dim3(2048), tile, count);
      asc_sync();
      asc_copy_ub2gm_align_sync(values + at, tile, count * sizeof(float));
    }
  }

  void run(float *values) { kernel<<<64, 0>>>(values, 1 << 22); }
gain: |
  It was not measured. Huawei's `simd_simt_high_performance` sample reports 812 microseconds with
  direct accesses, and 463 with two buffers that are filled in turn.
