level: warning
summary: a limit or an error kept a kernel or a launch from being judged
explanation: |
  Every kernel, launch and loop of device code gets a verdict, which `lanelint report` lists, or this
  warning. It names what stood in the way, and how to lift it. So a run without findings has judged
  them all.

  It comes where host code does not compile or a header is missing, where a kernel passes the limit on
  time or steps, where a launch's kernel is in another file or is chosen at run time, and where device
  code is only reached through a pointer or from a library's kernel. To accept it, use a baseline or a
  `NOLINT` comment.
limits:
  - A template that nothing instantiates gets no warning. The summary counts its kernels.
language: cuda
bad: |
  __global__ void clear(float *data);

  void run(float *data) { clear<<<1024, 256>>>(data); }
good: |
  __global__ void clear(float *data) { data[blockIdx.x * blockDim.x + threadIdx.x] = 0; }

  void run(float *data) { clear<<<1024, 256>>>(data); }
