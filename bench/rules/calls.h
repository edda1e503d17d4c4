// How each rule's example is called. gain.py defines the rule's name, and GOOD for the good
// example. `a` and `b` hold 64 MB each. The CPU's arrays are small enough for its first or second
// cache, except where the layout is the point.

#ifdef __CUDACC__
void work(float *a, float *b) {
#if defined(simt_aos_layout) && defined(GOOD)
  cool<<<16384, 256>>>(Cells{b, b, a, b});
#elif defined(simt_aos_layout)
  cool<<<16384, 256>>>(reinterpret_cast<Cell *>(a));
#elif defined(simt_bank_conflict)
  flip<<<16384, dim3(32, 32)>>>(a, b);
#elif defined(simt_divergent_branch)
  shade<<<16384, 256>>>(a);
#elif defined(simt_occupancy)
  run(reinterpret_cast<float4 *>(a), 1 << 22);
#elif defined(simt_double_precision)
  run(a);
#elif defined(simt_launch_shape)
  run(reinterpret_cast<float4 *>(a));
#elif defined(simt_local_memory)
  run(reinterpret_cast<unsigned *>(a), reinterpret_cast<unsigned *>(b));
#elif defined(simt_atomic_contention) || defined(simt_blocking_copy)
  run(a, b);
#elif defined(simt_narrow_access)
  run(reinterpret_cast<unsigned char *>(a));
#elif defined(simt_integer_division)
  run(reinterpret_cast<int *>(a), 1000);
#elif defined(simt_uncoalesced_access)
  run(a, 4096);
#endif
}
#else
// A call through this is not inlined into the harness.
template <class Function> Function *opaque(Function *function) {
  Function *volatile hidden = function;
  return hidden;
}

#if defined(simd_call) && !defined(GOOD)
[[gnu::weak]] float gain(float level) { return level * 1.5f + 0.1f; }
#endif

void work(float *a, float *b) {
  constexpr int n = 4096;
#if defined(simd_aliasing)
  Image image{n, reinterpret_cast<unsigned char *>(a)};
  opaque(invert)(image);
#elif defined(simd_aos_layout) && defined(GOOD)
  opaque(cool)(Stars{b, b, b, b, a, b, b, b}, 16 * n);
#elif defined(simd_aos_layout)
  opaque(cool)(reinterpret_cast<Star *>(a), 16 * n);
#elif defined(simd_call)
  opaque(amplify)(a, n);
#elif defined(simd_control_flow)
  opaque(clips)(reinterpret_cast<int *>(a), n);
#elif defined(simd_dependence)
  opaque(step)(a, b, n);
#elif defined(simd_not_vectorized)
  opaque(scale)(reinterpret_cast<long *>(a), n, 2);
#elif defined(simd_reduction)
  opaque(energy)(a, n);
#elif defined(simd_strided_access)
  opaque(brighten)(a, 500, 500);
#endif
}
#endif
