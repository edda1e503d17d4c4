level: warning
summary: an Ascend kernel calls a VF function for each small piece of its data
explanation: |
  Each call of a `__simd_vf__` or `__simt_vf__` function is dispatched to the vector unit, at a fixed
  cost. A kernel that loops over small pieces and makes a call for each pays it over and over. Put the
  loop inside the function.
limits:
  - A block must make 8 such calls or more, each for at most two vectors, or for at most 256 threads without a loop.
  - The loop's trip count must follow from the launch.
language: asc
bad: |
  #include "c_api/asc_simd.h"

  __simd_vf__ inline void clear(__ubuf__ float *row) {
    vector_float zeros;
    asc_duplicate_scalar(zeros, 0.0f);
    asc_storealign(row, zeros, asc_create_mask_b32(PAT_ALL));
  }

  __global__ __vector__ void kernel() {
    __ubuf__ float tile[32][64];
    for (int row = 0; row < 32; ++row)
      asc_vf_call<clear>(tile[row]);
  }
good: |
  #include "c_api/asc_simd.h"

  __simd_vf__ inline void clear(__ubuf__ float *tile, uint16_t rows) {
    vector_float zeros;
    asc_duplicate_scalar(zeros, 0.0f);
    for (uint16_t row = 0; row < rows; ++row)
      asc_storealign(tile + row * 64, zeros, asc_create_mask_b32(PAT_ALL));
  }

  __global__ __vector__ void kernel() {
    __ubuf__ float tile[32][64];
    asc_vf_call<clear>(tile[0], 32);
  }
gain: |
  It was not measured. Huawei's `simd_simt_grid_dim_config` sample reports 0.09 to 0.27 microseconds
  for one more call of an empty function.
