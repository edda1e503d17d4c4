level: error
summary: a vector loop overruns its array, drops the remainder, or resumes at the wrong index
explanation: |
  A loop that takes several elements a step needs a plan for sizes that the step does not divide.
  Without one it passes every test with a round size, and corrupts memory or gives a wrong result
  with the others.

  lanelint works out the function's addresses for small sizes, and compares what each covers with
  what a round size covers. Scalar, masked, overlapping and leading tails all pass, also in a helper
  or a caller. So do sizes that are asserted (even under `NDEBUG`), checked, rounded up or padded.

  In Ascend C it compares what the vector code loads and stores with what the kernel copies in and
  out, and the copies of all blocks with the size that the kernel is given. A last vector without a
  mask is an error where it leaves its buffer or enters a reduction.
limits:
  - A precondition that only a comment states is not seen. State it with `assert`.
  - An array whose allocation is not in sight is taken to end where the loop's bound says.
  - An array that is handed to a function in another file may be finished there, and gets no finding for its remainder.
  - RISC-V vector loops, gathers and scatters are not judged.
language: cpp
bad: |
  typedef float Four __attribute__((vector_size(16), aligned(4)));

  void halve(float *data, int n) {
    for (int i = 0; i < n; i += 4)
      *(Four *)(data + i) *= 0.5f;
  }
good: |
  typedef float Four __attribute__((vector_size(16), aligned(4)));

  void halve(float *data, int n) {
    int i = 0;
    for (; i + 4 <= n; i += 4)
      *(Four *)(data + i) *= 0.5f;
    for (; i < n; ++i)
      data[i] *= 0.5f;
  }
