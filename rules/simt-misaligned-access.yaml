level: error
summary: a vector type is accessed at an address that does not suit it
explanation: |
  A GPU loads a `float4`, a `half2` or a `double` only from a multiple of its size. Any other
  address stops the kernel with "misaligned address". The usual causes are an odd offset, a row that
  is no multiple of the vector, dynamic shared memory that is carved up by element counts, and a
  pointer that the launch offsets.

  It is a warning where a caller that is not in sight could pass a pointer that makes up for it. A
  row length that only such a caller knows gets a note, unless the kernel has a tail for odd ones.
limits:
  - An address that depends on loaded data is not judged.
  - A size that comes from a struct or from another file is taken to keep the alignment.
language: cuda
bad: |
  __global__ void clear(float *rows) {
    *reinterpret_cast<float4 *>(rows + 6 * blockIdx.x) = make_float4(0, 0, 0, 0);
  }

  void run(float *rows) { clear<<<10, 1>>>(rows); }
good: |
  __global__ void clear(float *rows) {
    *reinterpret_cast<float4 *>(rows + 8 * blockIdx.x) = make_float4(0, 0, 0, 0);
  }

  void run(float *rows) { clear<<<10, 1>>>(rows); }
