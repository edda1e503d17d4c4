level: warning
summary: a block leaves lanes idle, or its resources leave very few warps
explanation: |
  Threads run in whole warps, so a block that is not a multiple of the warp leaves lanes idle. And
  a processor hides the wait for memory behind its other warps, of which a block's registers and
  shared memory can leave too few.

  High occupancy is no goal in itself. A kernel on the compute side of the roofline, or one that
  uses tensor cores or asynchronous copies, is left alone. The finding names the nearest change
  that fits another block, and advises a cap on registers only if `ptxas` spills nothing under it.

  A block that cannot be launched for its registers is always a warning.
options:
  few-warps:
    default: 8
    minimum: 0
    meaning: the warps on a processor up to which to report
limits:
  - Registers count only where `ptxas` is asked, as by `report` or by selecting this rule.
  - A block shape that was guessed gets no finding, and dynamic shared memory of unknown size counts as none.
uses-registers: true
language: cuda
bad: |
  __global__ void shift(float4 *points, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
      points[i] = make_float4(0, 0, i, 1);
  }

  void run(float4 *points, int n) { shift<<<(n + 7) / 8, 8>>>(points, n); }
good: |
  __global__ void shift(float4 *points, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
      points[i] = make_float4(0, 0, i, 1);
  }

  void run(float4 *points, int n) { shift<<<(n + 127) / 128, 128>>>(points, n); }
gain: |
  The second runs 14 times as fast on an H200, with nvcc 13.0.
  `bench/rules/gain.py simt-occupancy` measures it.
