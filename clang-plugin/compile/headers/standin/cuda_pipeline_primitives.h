// Stand-in for the primitives that copy from global to shared memory asynchronously.
#pragma once
#ifdef __CUDA__

#define LANELINT_COPY(level, bytes)                                                                \
  if (size == bytes)                                                                               \
  asm volatile("cp.async." #level ".shared.global [%0], [%1], " #bytes                             \
               ", %2;" ::"r"((unsigned)__cvta_generic_to_shared(to)),                              \
               "l"(from), "r"((unsigned)(size - zeros))                                            \
               : "memory")
LANELINT_GPU void __pipeline_memcpy_async(void *to, const void *from, size_t size,
                                          size_t zeros = 0) {
  LANELINT_COPY(ca, 4);
  LANELINT_COPY(ca, 8);
  LANELINT_COPY(cg, 16);
}
#undef LANELINT_COPY

LANELINT_GPU void __pipeline_commit() { asm volatile("cp.async.commit_group;" ::: "memory"); }
LANELINT_GPU void __pipeline_wait_prior(size_t) { asm volatile("cp.async.wait_all;" ::: "memory"); }
#endif
