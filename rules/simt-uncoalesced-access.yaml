level: warning
summary: a global access touches more sectors than its data needs
explanation: |
  Global memory moves in 32-byte sectors. When the lanes of a warp use neighbouring elements, 32
  floats take 4 sectors; when each lane has a row of its own they take 32.

  Let `threadIdx.x` run along the last index, let the lanes share each stretch of memory, or pass
  the data through shared memory. Accesses of a kernel with the same spacing form one finding.
options:
  min-ratio:
    default: 1.5
    minimum: 1
    meaning: the sectors, over the ideal, from which to report. Unless it is set, a gain lifts a smaller ratio too
limits:
  - An address that depends on loaded data gets no figure and no finding.
  - A stride that is a parameter, and may well be 1, makes a note.
language: cuda
bad: |
  __global__ void fill(float *image, int width) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    int column = blockIdx.y * blockDim.y + threadIdx.y;
    image[row * width + column] = 1;
  }

  void run(float *image, int n) { fill<<<dim3(n / 32, n / 8), dim3(32, 8)>>>(image, n); }
good: |
  __global__ void fill(float *image, int width) {
    int column = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    image[row * width + column] = 1;
  }

  void run(float *image, int n) { fill<<<dim3(n / 32, n / 8), dim3(32, 8)>>>(image, n); }
gain: |
  The second runs 5.9 times as fast on an H200, with nvcc 13.0.
  `bench/rules/gain.py simt-uncoalesced-access` measures it.
