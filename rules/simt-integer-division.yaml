level: warning
summary: a hot loop divides by a value that is uniform but not constant
explanation: |
  A GPU has no instruction for integer division. By a constant it becomes a multiplication, and by
  anything else a long sequence. Make the divisor a template parameter, or prepare a reciprocal
  ahead of the loop.

  It can be a warning only in a loop that is known to divide 16 times. In a hybrid kernel of
  Ascend C no loop is needed, since the kernel's entry can prepare the reciprocal for all threads.
limits:
  - The fix is exact for a positive divisor and any dividend. The example leaves out the handling of the sign, with which its gain is 1.2.
language: cuda
bad: |
  __global__ void residues(int *sums, int modulus) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, sum = 0;
    for (int k = 0; k < 256; ++k)
      sum += (i ^ k) % modulus;
    sums[i] = sum;
  }

  void run(int *sums, int modulus) { residues<<<4096, 256>>>(sums, modulus); }
good: |
  __global__ void residues(int *sums, int modulus) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, sum = 0;
    const int shift = 32 - __clz(modulus - 1);
    const unsigned factor = (((1ull << shift) - modulus) << 32) / modulus + 1;
    for (int k = 0; k < 256; ++k) {
      const unsigned x = i ^ k;
      sum += x - ((__umulhi(x, factor) + x) >> shift) * modulus;
    }
    sums[i] = sum;
  }

  void run(int *sums, int modulus) { residues<<<4096, 256>>>(sums, modulus); }
gain: |
  The second runs 1.5 times as fast on an H200, with nvcc 13.0.
  `bench/rules/gain.py simt-integer-division` measures it.
