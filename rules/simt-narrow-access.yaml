level: warning
summary: a stream moves in small pieces, or its loads wait for unrelated stores
explanation: |
  A kernel that does little but stream is as fast as the bytes that it keeps in flight. Let each
  thread move a vector, such as a `float4` or several `half2`, in place of one element.

  A load cannot be issued ahead of a store that may overlap it. Declaring the pointers that are only
  read `const` and `__restrict__` lifts that.

  Words of four bytes are the usual form, so they get a warning only where the launch is known to
  save 20 microseconds.
limits:
  - A kernel with shared memory, atomics, an unrolled loop or a strided access gets no advice on width.
  - A missing `__restrict__` is reported only where a load follows a store, since it changes little elsewhere.
  - It is not reported for a pointer that some launch takes from an allocation which the kernel writes.
language: cuda
bad: |
  __global__ void invert(unsigned char *pixels) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    pixels[i] = ~pixels[i];
  }

  void run(unsigned char *pixels) { invert<<<65536, 256>>>(pixels); }
good: |
  __global__ void invert(uint4 *pixels) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    uint4 all = pixels[i];
    pixels[i] = make_uint4(~all.x, ~all.y, ~all.z, ~all.w);
  }

  void run(unsigned char *pixels) { invert<<<4096, 256>>>((uint4 *)pixels); }
gain: |
  The second runs 5.6 times as fast on an H200, with nvcc 13.0.
  `bench/rules/gain.py simt-narrow-access` measures it.
