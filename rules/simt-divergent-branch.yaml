level: warning
summary: the lanes of a warp part ways over real work
explanation: |
  A warp runs one side of a branch at a time, with the other lanes idle, and runs a loop until its
  slowest lane is done. The finding gives the active lanes and the work at stake. A condition or a
  trip count that comes from each lane's own data has no figure, and gets a note.

  Bounds checks, conditions that a whole warp shares, short branches that become a select, the last
  steps of a halving reduction and a leader lane that stores a result are not reported.
options:
  min-work:
    default: 64
    minimum: 0
    meaning: the instructions that must hang on a branch; a memory access counts as 4. Unless it is set, a gain lifts fewer too
limits:
  - Where the data decides, lanelint cannot know whether neighbouring lanes mostly agree.
  - A loop whose trip count is not known is taken to run about 16 times.
language: cuda
bad: |
  __global__ void shade(float *values) {
    float v = values[threadIdx.x];
    if (threadIdx.x % 2 == 0)
      for (int k = 0; k < 40; ++k) v = sinf(v);
    else
      for (int k = 0; k < 40; ++k) v = cosf(v);
    values[threadIdx.x] = v;
  }
good: |
  __global__ void shade(float *values) {
    float v = values[threadIdx.x];
    if (threadIdx.x / 32 % 2 == 0)
      for (int k = 0; k < 40; ++k) v = sinf(v);
    else
      for (int k = 0; k < 40; ++k) v = cosf(v);
    values[threadIdx.x] = v;
  }
gain: |
  The second runs 1.9 times as fast on an H200, with nvcc 13.0.
  `bench/rules/gain.py simt-divergent-branch` measures it.
