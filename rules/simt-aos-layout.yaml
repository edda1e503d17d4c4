level: warning
summary: a global access is strided because each lane has a struct of its own
explanation: |
  When each lane uses a field of its own struct, the lanes are a whole struct apart, and every
  request drags in the other fields. A struct that is copied whole fares the same unless its
  alignment lets it move in one access of up to 16 bytes.

  Keep each field in an array of its own. All accesses to one struct type form one finding.
options:
  min-ratio:
    default: 1.5
    minimum: 1
    meaning: the sectors, over the ideal, from which to report. Unless it is set, a gain lifts a smaller ratio too
limits:
  - Where a kernel reads every field, the cache serves the later requests, and the gain is less than the ratio, or none.
language: cuda
bad: |
  struct Cell { float density, pressure, heat, flux; };

  __global__ void cool(Cell *cells) { cells[blockIdx.x * 256 + threadIdx.x].heat *= 0.99f; }
good: |
  struct Cells { float *density, *pressure, *heat, *flux; };

  __global__ void cool(Cells cells) { cells.heat[blockIdx.x * 256 + threadIdx.x] *= 0.99f; }
gain: |
  The second runs 2.9 times as fast on an H200, with nvcc 13.0.
  `bench/rules/gain.py simt-aos-layout` measures it.
