level: warning
summary: all the lanes of a warp update one address
explanation: |
  Atomic updates of one address are carried out one after another. Add up the warp's values with
  shuffles, and let one lane make the update.

  The compiler combines a warp's integer updates by itself, so those are reported only where the
  whole grid meets at one address. Compare-and-swap loops, and updates whose result is used, get a note.
limits:
  - An update that stands beside a loop of unknown length is a note, since the loop may hide its cost.
  - Updates whose addresses depend on each lane's data, as in a histogram, get no finding.
  - Atomics in inline PTX, which include those on halves, get no finding.
language: cuda
bad: |
  __global__ void total(const float *values, float *sum) {
    atomicAdd(sum, values[blockIdx.x * blockDim.x + threadIdx.x]);
  }

  void run(const float *values, float *sum) { total<<<1024, 256>>>(values, sum); }
good: |
  __global__ void total(const float *values, float *sum) {
    float part = values[blockIdx.x * blockDim.x + threadIdx.x];
    for (int distance = 16; distance > 0; distance /= 2)
      part += __shfl_down_sync(0xffffffff, part, distance);
    if (threadIdx.x % 32 == 0)
      atomicAdd(sum, part);
  }

  void run(const float *values, float *sum) { total<<<1024, 256>>>(values, sum); }
gain: |
  The second runs 28 times as fast on an H200, with nvcc 13.0.
  `bench/rules/gain.py simt-atomic-contention` measures it.
