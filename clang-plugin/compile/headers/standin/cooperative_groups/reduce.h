// Stand-in for reductions and scans over a cooperative group.
#pragma once
#ifdef __CUDA__

#include <cooperative_groups.h>

namespace cooperative_groups {
#define LANELINT_OPERATION(name, value)                                                            \
  template <class T> struct name {                                                                 \
    LANELINT_GPU T operator()(T a, T b) const { return value; }                                    \
  };
LANELINT_OPERATION(plus, a + b)
LANELINT_OPERATION(less, b < a ? b : a)
LANELINT_OPERATION(greater, a < b ? b : a)
LANELINT_OPERATION(bit_and, (a & b))
LANELINT_OPERATION(bit_or, a | b)
LANELINT_OPERATION(bit_xor, a ^ b)
#undef LANELINT_OPERATION

template <class Group, class T, class Op = plus<T>>
LANELINT_GPU T inclusive_scan(const Group &group, T value, Op op = Op()) {
  for (unsigned by = 1; by < group.size(); by *= 2) {
    const T combined = op(group.shfl_up(value, by), value);
    value = group.thread_rank() >= by ? combined : value;
  }
  return value;
}

template <class Group, class T, class Op = plus<T>>
LANELINT_GPU T exclusive_scan(const Group &group, T value, Op op = Op()) {
  const T before = group.shfl_up(inclusive_scan(group, value, op), 1);
  return group.thread_rank() ? before : T();
}

// Ends in a broadcast from one lane, which shows that the whole group gets the same value.
template <class Group, class T, class Op>
LANELINT_GPU T reduce(const Group &group, T value, Op op) {
  return group.shfl(inclusive_scan(group, value, op), group.size() - 1);
}
} // namespace cooperative_groups
#endif
