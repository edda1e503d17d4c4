// Times the variants that decide which GPU advice is a warning, and prints for each how many times
// as fast its rewrite runs. Build with: nvcc -O3 -std=c++17 -arch=native advice.cu
#include <cuda_fp16.h>
#include <cuda_pipeline.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <type_traits>

namespace {

constexpr int kItems = 1 << 24;
constexpr int kSteps = 64;

__device__ int threadNumber() { return blockIdx.x * blockDim.x + threadIdx.x; }

__global__ void scramble(unsigned *words) {
  const unsigned mixed = threadNumber() * 2654435761u;
  words[threadNumber()] = ((mixed ^ mixed >> 13) & 0x007fffff) | 0x3f000000;
}

__global__ void axpy(const float *x, float *y, int n) {
  if (const int i = threadNumber(); i < n)
    y[i] = 2 * x[i] + y[i];
}

enum class Keep { Indexed, Selected, Shared };

template <int Bins, Keep How> __global__ void tally(const unsigned *keys, unsigned *out, int n) {
  __shared__ unsigned columns[How == Keep::Shared ? Bins : 1][128];
  unsigned counts[Bins] = {};
  for (int bin = 0; How == Keep::Shared && bin < Bins; ++bin)
    columns[bin][threadIdx.x] = 0;
  for (int i = threadNumber(); i < n; i += gridDim.x * blockDim.x) {
    const unsigned key = keys[i] % Bins;
    if constexpr (How == Keep::Indexed) {
      ++counts[key];
    } else if constexpr (How == Keep::Shared) {
      ++columns[key][threadIdx.x];
    } else {
      unsigned old = counts[0];
#pragma unroll
      for (int bin = 1; bin < Bins; ++bin)
        old = bin == key ? counts[bin] : old;
#pragma unroll
      for (int bin = 0; bin < Bins; ++bin)
        counts[bin] = bin == key ? old + 1 : counts[bin];
    }
  }
  unsigned most = 0;
#pragma unroll
  for (int bin = 0; bin < Bins; ++bin)
    most = max(most, How == Keep::Shared ? columns[bin][threadIdx.x] : counts[bin]);
  out[threadNumber()] = most;
}

struct Weights {
  float of[16];
};

__device__ void lookUp(const float *table, const unsigned *keys, float *out) {
  float sum = 0;
  for (int i = threadNumber(); i < kItems; i += gridDim.x * blockDim.x)
    sum += table[keys[i] % 16];
  out[threadNumber()] = sum;
}

template <bool Static> __global__ void byTable(const unsigned *keys, float *out) {
  const float own[16] = {2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53};
  static const float common[16] = {2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53};
  lookUp(Static ? common : own, keys, out);
}

__global__ void byCopy(Weights weights, const unsigned *keys, float *out) {
  lookUp(weights.of, keys, out);
}

__global__ void inPlace(const __grid_constant__ Weights weights, const unsigned *keys, float *out) {
  lookUp(weights.of, keys, out);
}

template <int Most, bool Unrolled>
__global__ void moments(const float *x, float *out, int n, int orders) {
  float sums[Most] = {};
  for (int i = threadNumber(); i < n; i += gridDim.x * blockDim.x) {
    float power = 1;
    if constexpr (Unrolled) {
#pragma unroll
      for (int k = 0; k < Most; ++k)
        if (k < orders)
          sums[k] += power *= x[i];
    } else {
      for (int k = 0; k < orders; ++k)
        sums[k] += power *= x[i];
    }
  }
  float product = 1;
#pragma unroll
  for (int k = 0; k < Most; ++k)
    product *= sums[k];
  out[threadNumber()] = product;
}

template <int Values, int Blocks>
__global__ void __launch_bounds__(256, Blocks) stir(const float *x, float *out, int steps) {
  float state[Values];
#pragma unroll
  for (int k = 0; k < Values; ++k)
    state[k] = x[k * 65536 + threadNumber()];
  for (int step = 0; step < steps; ++step)
#pragma unroll
    for (int k = 0; k < Values; ++k)
      state[k] = state[k] * 0.5f + state[(k + 7) % Values];
#pragma unroll
  for (int k = 0; k < Values; ++k)
    out[k * 65536 + threadNumber()] = state[k];
}

enum class Into { Grid, Block, Shared };

template <class T, Into Where, bool Reduced> __global__ void total(const T *x, T *sums) {
  __shared__ T own;
  if (Where == Into::Shared) {
    if (threadIdx.x == 0)
      own = 0;
    __syncthreads();
  }
  T part = x[threadNumber()];
  for (int distance = 16; Reduced && distance > 0; distance /= 2)
    part += __shfl_down_sync(0xffffffff, part, distance);
  if (!Reduced || threadIdx.x % 32 == 0)
    atomicAdd(Where == Into::Shared ? &own : sums + (Where == Into::Block ? blockIdx.x : 0), part);
  if (Where == Into::Shared) {
    __syncthreads();
    if (threadIdx.x == 0)
      sums[blockIdx.x] = own;
  }
}

__global__ void totalByBlock(const int *x, int *sum) {
  __shared__ int own;
  if (threadIdx.x == 0)
    own = 0;
  __syncthreads();
  atomicAdd(&own, x[threadNumber()]);
  __syncthreads();
  if (threadIdx.x == 0)
    atomicAdd(sum, own);
}

template <class T, int Count> struct alignas(sizeof(T) * Count) Pack {
  T items[Count];
};

template <class T, int Count> __global__ void twice(const T *x, T *y) {
  Pack<T, Count> pack = reinterpret_cast<const Pack<T, Count> *>(x)[threadNumber()];
  for (T &item : pack.items)
    item = item + item;
  reinterpret_cast<Pack<T, Count> *>(y)[threadNumber()] = pack;
}

__device__ void spread(const float *x, float *y) {
#pragma unroll
  for (int row = 0; row < 16; ++row)
    y[row * (kItems / 16) + threadNumber()] = 2 * x[row * (kItems / 16) + threadNumber()];
}
__global__ void spreadPlain(const float *x, float *y) { spread(x, y); }
__global__ void spreadRestricted(const float *__restrict__ x, float *__restrict__ y) {
  spread(x, y);
}

/// As the fix of simt-integer-division writes it.
template <class T> __device__ auto prepareQuotient(T base) {
  using Word = std::make_unsigned_t<T>;
  using Double = std::conditional_t<sizeof(T) == 4, unsigned long long, unsigned __int128>;
  const int shift = 64 - __clzll(base - 1);
  const Word factor = (((Double{1} << shift) - base) << 8 * sizeof(T)) / base + 1;
  return [=](T value) -> T {
    const bool negative = std::is_signed_v<T> && std::make_signed_t<T>(value) < 0;
    const Word size = negative ? 0 - Word(value) : value;
    const Word high = sizeof(T) == 4 ? __umulhi(size, factor) : __umul64hi(size, factor);
    if (!std::is_signed_v<T>)
      return shift == 0 ? size : (((size - high) >> 1) + high) >> (shift - 1);
    return negative ? 0 - ((high + size) >> shift) : (high + size) >> shift;
  };
}

template <class T, bool Prepared> __global__ void digits(T *out, T base, int steps) {
  const auto quotientOf = prepareQuotient(base);
  T sum = 0;
  for (int step = 0; step < steps; ++step) {
    const T value = (threadNumber() ^ step * 4099) * T(sizeof(T) == 4 ? 1 : 4000037);
    const T quotient = Prepared ? quotientOf(value) : value / base;
    sum += quotient ^ (value - quotient * base);
  }
  out[threadNumber()] = sum;
}

template <int Side, bool Overlapped>
__global__ void product(const float *a, const float *b, float *c, int n) {
  __shared__ float left[2][Side][Side], right[2][Side][Side];
  const int x = threadIdx.x, y = threadIdx.y;
  const int row = blockIdx.y * Side + y, column = blockIdx.x * Side + x;
  const auto fetch = [&](int start, int stage) {
    __pipeline_memcpy_async(&left[stage][y][x], &a[row * n + start + x], sizeof(float));
    __pipeline_memcpy_async(&right[stage][y][x], &b[(start + y) * n + column], sizeof(float));
    __pipeline_commit();
  };
  float sum = 0;
  if (Overlapped)
    fetch(0, 0);
  for (int start = 0, stage = 0; start < n; start += Side, stage ^= Overlapped) {
    if (Overlapped) {
      __pipeline_wait_prior(0);
    } else {
      left[0][y][x] = a[row * n + start + x];
      right[0][y][x] = b[(start + y) * n + column];
    }
    __syncthreads();
    if (Overlapped && start + Side < n)
      fetch(start + Side, stage ^ 1);
    for (int k = 0; k < Side; ++k)
      sum += left[stage][y][k] * right[stage][k][x];
    if (!Overlapped)
      __syncthreads();
  }
  c[row * n + column] = sum;
}

void check(cudaError_t status) {
  if (status == cudaSuccess)
    return;
  std::fprintf(stderr, "error: %s\n", cudaGetErrorString(status));
  std::exit(2);
}

/// The least of seven rounds of five launches.
template <class Launch> float milliseconds(Launch launch) {
  cudaEvent_t start, stop;
  check(cudaEventCreate(&start));
  check(cudaEventCreate(&stop));
  float least = 1e9f;
  for (int round = 0; round < 7; ++round) {
    check(cudaEventRecord(start));
    for (int call = 0; call < 5; ++call)
      launch();
    check(cudaGetLastError());
    check(cudaEventRecord(stop));
    check(cudaEventSynchronize(stop));
    float taken = 0;
    check(cudaEventElapsedTime(&taken, start, stop));
    least = std::min(least, taken);
  }
  return least;
}

/// `launch` gets std::false_type for the plain variant, and std::true_type for the rewritten one.
template <class Launch> void compare(const char *name, int number, Launch launch) {
  const float before = milliseconds([&] { launch(std::false_type()); });
  const float after = milliseconds([&] { launch(std::true_type()); });
  std::printf(name, number);
  std::printf("\t%.2f\n", before / after);
}

float *x = nullptr;
float *y = nullptr;

template <class T> T *as(float *buffer) { return reinterpret_cast<T *>(buffer); }

void compareOccupancy() {
  for (const int n : {kItems, 1 << 16})
    for (const int threads : {1, 8, 16, 24, 32, 48, 100, 250})
      compare(n == kItems ? "block of %d, made 256" : "block of %d, made 256, on 65,536 items",
              threads, [&](auto mended) {
                const int block = mended ? 256 : threads;
                axpy<<<(n + block - 1) / block, block>>>(x, y, n);
              });
  int bytes = 0;
  check(cudaDeviceGetAttribute(&bytes, cudaDevAttrMaxSharedMemoryPerMultiprocessor, 0));
  check(cudaFuncSetAttribute(axpy, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes - 1024));
  for (const int blocks : {1, 2, 4, 8})
    compare("%d resident warps, and one more block", 2 * blocks, [&](auto mended) {
      axpy<<<kItems / 64, 64, bytes / (blocks + mended) / 128 * 128 - 1024>>>(x, y, kItems);
    });
}

template <int Count> void compareArrays() {
  constexpr int kBlocks = kItems / kSteps / 128;
  compare("array of %d indexed by data, with selects", Count, [](auto mended) {
    tally<Count, mended ? Keep::Selected : Keep::Indexed>
        <<<kBlocks, 128>>>(as<unsigned>(x), as<unsigned>(y), kItems);
  });
  compare("array of %d indexed by data, in shared memory", Count, [](auto mended) {
    tally<Count, mended ? Keep::Shared : Keep::Indexed>
        <<<kBlocks, 128>>>(as<unsigned>(x), as<unsigned>(y), kItems);
  });
  compare("array of %d under a variable bound, unrolled", Count, [](auto mended) {
    moments<Count, mended><<<kBlocks, 128>>>(x, y, kItems, Count * 3 / 4);
  });
}

template <int Values> void compareSpills() {
  compare("%d live values in 64 registers, without the cap", Values,
          [](auto mended) { stir<Values, mended ? 1 : 4><<<2048, 256>>>(x, y, kSteps); });
}

template <class T, Into Where> void compareAtomics(const char *name) {
  compare(name, 0,
          [](auto mended) { total<T, Where, mended><<<kItems / 1024, 256>>>(as<T>(x), as<T>(y)); });
}

template <class T> void compareWidths() {
  for (const int n : {kItems, 1 << 22, 1 << 20})
    compare(sizeof(T) == 1   ? "%d bytes, 16 bytes at a time"
            : sizeof(T) == 2 ? "%d halves, 16 bytes at a time"
                             : "%d floats, 16 bytes at a time",
            n, [&](auto mended) {
              constexpr int kCount = mended ? 16 / sizeof(T) : 1;
              twice<T, kCount><<<n / kCount / 256, 256>>>(as<T>(x), as<T>(y));
            });
}

template <class T> void compareDivision(const char *name) {
  for (const int steps : {4, 16, 256})
    compare(name, steps,
            [&](auto mended) { digits<T, mended><<<16384, 256>>>(as<T>(y), 1000, steps); });
}

template <int Side> void compareCopies(const char *name) {
  for (const int n : {128, 512, 2048})
    compare(name, n, [&](auto mended) {
      product<Side, mended><<<dim3(n / Side, n / Side), dim3(Side, Side)>>>(x, x, y, n);
    });
}

} // namespace

int main() {
  check(cudaMalloc(&x, kItems * sizeof(float)));
  check(cudaMalloc(&y, kItems * sizeof(float)));
  scramble<<<kItems / 256, 256>>>(as<unsigned>(x));
  scramble<<<kItems / 256, 256>>>(as<unsigned>(y));
  compareOccupancy();
  compareArrays<4>();
  compareArrays<8>();
  compareArrays<16>();
  compareArrays<32>();
  compareArrays<64>();
  compare("a table of %d constants made static", 16,
          [](auto mended) { byTable<mended><<<2048, 128>>>(as<unsigned>(x), y); });
  compare("a parameter of %d words made __grid_constant__", 16,
          [](auto mended) { (mended ? inPlace : byCopy)<<<2048, 128>>>({}, as<unsigned>(x), y); });
  compareSpills<60>();
  compareSpills<72>();
  compareSpills<128>();
  compareAtomics<float, Into::Grid>("float atomics on one address, summed by warp");
  compareAtomics<float, Into::Block>("float atomics on a block's address, summed by warp");
  compareAtomics<float, Into::Shared>("float atomics in shared memory, summed by warp");
  compareAtomics<int, Into::Grid>("int atomics on one address, summed by warp");
  compareAtomics<int, Into::Block>("int atomics on a block's address, summed by warp");
  compareAtomics<int, Into::Shared>("int atomics in shared memory, summed by warp");
  compare("int atomics on one address, summed by block", 0, [](auto mended) {
    (mended ? totalByBlock : total<int, Into::Grid, false>)<<<kItems / 1024, 256>>>(as<int>(x),
                                                                                    as<int>(y));
  });
  compareWidths<unsigned char>();
  compareWidths<__half>();
  compareWidths<float>();
  compare("loads between stores, with __restrict__", 0, [](auto mended) {
    (mended ? spreadRestricted : spreadPlain)<<<kItems / 16 / 256, 256>>>(x, y);
  });
  compareDivision<int>("%d int divisions, by a prepared factor");
  compareDivision<unsigned>("%d unsigned divisions, by a prepared factor");
  compareDivision<long long>("%d 64-bit divisions, by a prepared factor");
  compareCopies<16>("product of side %d in 16x16 tiles, overlapped");
  compareCopies<32>("product of side %d in 32x32 tiles, overlapped");
}
