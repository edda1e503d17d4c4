// Stand-in for cooperative groups. Ranks and sizes are computed from the built-in variables.
#pragma once
#ifdef __CUDA__

#include <lanelint/words.h>

namespace cooperative_groups {
namespace details {
LANELINT_GPU unsigned blockRank() {
  return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}
LANELINT_GPU unsigned blockSize() { return blockDim.x * blockDim.y * blockDim.z; }
LANELINT_GPU unsigned lane() { return blockRank() % 32; }

// The lanes of the caller's warp that lie in its tile of `size` threads.
LANELINT_GPU unsigned tileMask(unsigned size) {
  return size >= 32 ? ~0u : ((1u << size) - 1) << (lane() & ~(size - 1));
}
} // namespace details

class thread_group {
public:
  // A mask of zero stands for a group that is wider than a warp.
  LANELINT_GPU thread_group(unsigned rank, unsigned size, unsigned mask)
      : rank_(rank), size_(size), mask_(mask) {}
  LANELINT_GPU unsigned long long thread_rank() const { return rank_; }
  LANELINT_GPU unsigned long long size() const { return size_; }
  LANELINT_GPU unsigned long long num_threads() const { return size_; }
  LANELINT_GPU void sync() const { mask_ ? __syncwarp(mask_) : __syncthreads(); }
  LANELINT_GPU unsigned __mask() const { return mask_; }

protected:
  unsigned rank_, size_, mask_;
};

class thread_block : public thread_group {
public:
  LANELINT_GPU thread_block() : thread_group(thread_rank(), size(), 0) {}
  static LANELINT_GPU void sync() { __syncthreads(); }
  static LANELINT_GPU unsigned thread_rank() { return details::blockRank(); }
  static LANELINT_GPU unsigned size() { return details::blockSize(); }
  static LANELINT_GPU unsigned num_threads() { return size(); }
  static LANELINT_GPU dim3 group_index() { return blockIdx; }
  static LANELINT_GPU dim3 thread_index() { return threadIdx; }
  static LANELINT_GPU dim3 group_dim() { return blockDim; }
  static LANELINT_GPU dim3 dim_threads() { return blockDim; }
};

class grid_group : public thread_group {
  typedef unsigned long long Count;

public:
  LANELINT_GPU grid_group() : thread_group(thread_rank(), size(), 0) {}
  static LANELINT_GPU bool is_valid() { return true; }
  static LANELINT_GPU void sync() {
    __threadfence();
    __syncthreads();
  }
  static LANELINT_GPU Count block_rank() {
    return (Count(blockIdx.z) * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  }
  static LANELINT_GPU Count num_blocks() { return Count(gridDim.x) * gridDim.y * gridDim.z; }
  static LANELINT_GPU Count thread_rank() {
    return block_rank() * details::blockSize() + details::blockRank();
  }
  static LANELINT_GPU Count size() { return num_blocks() * details::blockSize(); }
  static LANELINT_GPU Count num_threads() { return size(); }
  static LANELINT_GPU dim3 block_index() { return blockIdx; }
  static LANELINT_GPU dim3 group_dim() { return gridDim; }
  static LANELINT_GPU dim3 dim_blocks() { return gridDim; }
};

template <unsigned Size, class Parent = void> class thread_block_tile;

template <unsigned Size> class thread_block_tile<Size, void> : public thread_group {
public:
  LANELINT_GPU thread_block_tile(unsigned parentRank, unsigned parentSize)
      : thread_group(thread_rank(), Size, Size > 32 ? 0 : mask()), metaRank_(parentRank / Size),
        metaSize_((parentSize + Size - 1) / Size) {}
  static LANELINT_GPU unsigned thread_rank() { return details::blockRank() % Size; }
  static LANELINT_GPU constexpr unsigned size() { return Size; }
  static LANELINT_GPU constexpr unsigned num_threads() { return Size; }
  LANELINT_GPU unsigned meta_group_rank() const { return metaRank_; }
  LANELINT_GPU unsigned meta_group_size() const { return metaSize_; }
  // A tile of several warps waits for no more than its own threads, so this is no block barrier.
  static LANELINT_GPU void sync() { __syncwarp(mask()); }

#define LANELINT_SHUFFLE(name)                                                                     \
  template <class T> LANELINT_GPU T name(T value, unsigned lane) const {                           \
    return __lanelint::byWords(value, [=](int word) {                                              \
      return __##name##_sync(mask(), word, lane, Size < 32 ? Size : 32);                           \
    });                                                                                            \
  }
  LANELINT_SHUFFLE(shfl)
  LANELINT_SHUFFLE(shfl_up)
  LANELINT_SHUFFLE(shfl_down)
  LANELINT_SHUFFLE(shfl_xor)
#undef LANELINT_SHUFFLE

  LANELINT_GPU int any(int vote) const { return __any_sync(mask(), vote); }
  LANELINT_GPU int all(int vote) const { return __all_sync(mask(), vote); }
  LANELINT_GPU unsigned ballot(int vote) const {
    return __ballot_sync(mask(), vote) >> firstLane();
  }
  template <class T> LANELINT_GPU unsigned match_any(T value) const {
    return __match_any_sync(mask(), value) >> firstLane();
  }

private:
  static LANELINT_GPU unsigned mask() { return details::tileMask(Size); }
  static LANELINT_GPU unsigned firstLane() { return details::lane() & ~(Size - 1); }
  unsigned metaRank_, metaSize_;
};

template <unsigned Size, class Parent>
class thread_block_tile : public thread_block_tile<Size, void> {
public:
  LANELINT_GPU thread_block_tile(unsigned parentRank, unsigned parentSize)
      : thread_block_tile<Size, void>(parentRank, parentSize) {}
};

class coalesced_group : public thread_group {
public:
  LANELINT_GPU explicit coalesced_group(unsigned mask)
      : thread_group(__builtin_popcount(mask & ((1u << details::lane()) - 1)),
                     __builtin_popcount(mask), mask) {}
  LANELINT_GPU unsigned thread_rank() const { return rank_; }
  LANELINT_GPU unsigned size() const { return size_; }
  LANELINT_GPU unsigned num_threads() const { return size_; }
  LANELINT_GPU unsigned meta_group_rank() const { return 0; }
  LANELINT_GPU unsigned meta_group_size() const { return 1; }
  LANELINT_GPU void sync() const { __syncwarp(mask_); }
  template <class T> LANELINT_GPU T shfl(T value, unsigned rank) const {
    const unsigned mask = mask_, lane = __fns(mask, 0, rank + 1);
    return __lanelint::byWords(value, [=](int word) { return __shfl_sync(mask, word, lane); });
  }
  template <class T> LANELINT_GPU T shfl_up(T value, unsigned by) const {
    return shfl(value, rank_ >= by ? rank_ - by : rank_);
  }
  template <class T> LANELINT_GPU T shfl_down(T value, unsigned by) const {
    return shfl(value, rank_ + by < size_ ? rank_ + by : rank_);
  }
  LANELINT_GPU int any(int vote) const { return __any_sync(mask_, vote); }
  LANELINT_GPU int all(int vote) const { return __all_sync(mask_, vote); }
  LANELINT_GPU unsigned ballot(int vote) const {
    return __reduce_or_sync(mask_, vote ? 1u << rank_ : 0);
  }
};

template <unsigned MaxBlockSize = 1024> struct block_tile_memory {};

LANELINT_GPU thread_block this_thread_block() { return {}; }
template <unsigned Size> LANELINT_GPU thread_block this_thread_block(block_tile_memory<Size> &) {
  return {};
}
LANELINT_GPU grid_group this_grid() { return {}; }
LANELINT_GPU thread_block_tile<1> this_thread() {
  return {details::blockRank(), details::blockSize()};
}
LANELINT_GPU coalesced_group coalesced_threads() { return coalesced_group(__activemask()); }

template <unsigned Size, class Parent>
LANELINT_GPU thread_block_tile<Size, Parent> tiled_partition(const Parent &parent) {
  return {unsigned(parent.thread_rank()), unsigned(parent.size())};
}
LANELINT_GPU thread_group tiled_partition(const thread_group &parent, unsigned size) {
  return {unsigned(parent.thread_rank()) % size, size, details::tileMask(size)};
}
template <class Label>
LANELINT_GPU coalesced_group labeled_partition(const thread_group &parent, Label label) {
  return coalesced_group(__match_any_sync(parent.__mask(), label));
}
template <class Group>
LANELINT_GPU coalesced_group binary_partition(const Group &group, bool side) {
  return labeled_partition(group, side);
}

template <class Group> LANELINT_GPU void sync(const Group &group) { group.sync(); }
template <class Group> LANELINT_GPU void synchronize(const Group &group) { group.sync(); }
template <class Group> LANELINT_GPU auto thread_rank(const Group &group) -> decltype(group.size()) {
  return group.thread_rank();
}
template <class Group> LANELINT_GPU auto group_size(const Group &group) -> decltype(group.size()) {
  return group.size();
}
} // namespace cooperative_groups
#endif
