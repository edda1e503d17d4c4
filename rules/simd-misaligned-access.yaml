level: error
summary: an aligned vector load or store goes to memory that is not aligned
explanation: |
  `_mm256_load_ps`, a streaming store and a dereferenced vector pointer all need an address that is
  a multiple of the vector's size. On x86 any other address can crash the program.

  An address that is misaligned wherever the array lies is an error. It is a warning where the
  allocator or the declaration promises too little, where an address test lets a misaligned pointer
  through, or where a fixed offset misaligns an aligned parameter. A note marks an unaligned access
  in a loop that spans two cache lines on every trip, if its allocation is in sight.

  In Ascend C, aligned loads, stores and copies need an address in the unified buffer that is a
  multiple of 32 bytes. So do the rows of a copy, and the size of a copy that does not pad.
limits:
  - A parameter's alignment is the caller's contract, and so is an offset or a pitch that the caller passes. A caller in the same file is checked.
  - "`malloc`, `new` and `std::vector` are taken to promise 16 bytes."
language: cpp
bad: |
  typedef float Four __attribute__((vector_size(16)));
  alignas(16) float samples[12];

  Four second_window() { return *(Four *)(samples + 1); }
good: |
  typedef float Four __attribute__((vector_size(16), aligned(4)));
  alignas(16) float samples[12];

  Four second_window() { return *(Four *)(samples + 1); }
