// Measures the rates of the time model on the GPU that it runs on. Each line names a key of
// `rates` in rules/targets/, or a row of passes/gpu/evaluator/Operations.cpp.
//   nvcc -O3 -arch=native --extended-lambda rates.cu -o rates && ./rates
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <vector>

static int processors;
static double cyclesPerMicrosecond;
static float *big;
static float *other;
constexpr size_t kBigBytes = size_t{1} << 30;

__global__ void spin(long long count) {
  for (const long long start = clock64(); clock64() - start < count;) {
  }
}

// The median of 7 means over 4 runs.
template <typename Run> double microseconds(Run run) {
  cudaEvent_t start, stop;
  cudaEventCreate(&start);
  cudaEventCreate(&stop);
  float times[7];
  for (float &time : times) {
    // The launches queue up behind this, so that the host's time does not count.
    spin<<<1, 1>>>(200000);
    run();
    cudaEventRecord(start);
    for (int round = 0; round < 4; ++round)
      run();
    cudaEventRecord(stop);
    cudaEventSynchronize(stop);
    cudaEventElapsedTime(&time, start, stop);
  }
  if (const cudaError_t error = cudaGetLastError())
    fprintf(stderr, "%s\n", cudaGetErrorString(error)), exit(1);
  std::sort(times, times + 7);
  return times[3] * 250;
}

template <typename Run> double cycles(Run run) { return microseconds(run) * cyclesPerMicrosecond; }

__global__ void nothing() {}

static void launches() {
  cyclesPerMicrosecond = 2e7 / microseconds([] { spin<<<1, 1>>>(20000000); });
  printf("gigahertz %.2f\n", cyclesPerMicrosecond / 1e3);
  printf("launch-microseconds %.1f\n", microseconds([] { nothing<<<1, 32>>>(); }));
  for (const int threads : {32, 256, 1024}) {
    printf("blocks-per-microsecond, of %d threads: %.0f\n", threads,
           (1 << 20) / microseconds([=] { nothing<<<1 << 20, threads>>>(); }));
    const int resident = processors * std::min(32, 2048 / threads);
    printf("latency block, of %d threads: %.0f\n", threads,
           cycles([=] { spin<<<resident * 200, threads>>>(8000); }) / 200 - 8000);
  }
}

// Each thread takes 4 elements, `stride` apart from its neighbour's. The index wraps at `count`.
template <typename T, bool kReads, bool kWrites>
__global__ void stream(const T *__restrict__ in, T *__restrict__ out, unsigned stride,
                       unsigned count) {
  T values[4] = {};
  const auto index = [&](int part) {
    return ((blockIdx.x * 4 + part) * blockDim.x + threadIdx.x) % count * stride;
  };
  for (int part = 0; kReads && part < 4; ++part)
    values[part] = __ldcg(in + index(part));
  for (int part = 0; part < 4; ++part)
    if (kWrites || *reinterpret_cast<float *>(&values[part]) == 12345.0F)
      out[index(part)] = values[part];
}

template <typename T, bool kReads, bool kWrites>
double elementsPerMicrosecond(unsigned stride, size_t spanBytes) {
  const unsigned count = spanBytes / sizeof(T) / stride;
  const unsigned elements = std::max(count, 1U << 25);
  return elements / microseconds([=] {
           stream<T, kReads, kWrites>
               <<<elements / 1024, 256>>>((T *)big, (T *)other, stride, count);
         });
}

// Each thread fills a row, a word at a time.
template <int kWords> __global__ void fillRows(float *out) {
  const unsigned row = (blockIdx.x * 256 + threadIdx.x) % (1 << 17);
  for (int word = 0; word < kWords; ++word)
    out[row * kWords + word] = row + word;
}

template <int... kWords> void mergedStores() {
  (printf("merged-lines: a store to %d lines takes %.1f cycles\n", kWords,
          cycles([] { fillRows<kWords><<<processors * 512, 256>>>(big); }) / (512 * 8 * kWords)),
   ...);
}

// Each warp has one load under way at a time.
__global__ void copyInTurn(const float *in, float *out) {
  for (unsigned round = 0, at = blockIdx.x * 256 + threadIdx.x; round < 512; ++round)
    out[at + round * gridDim.x * 256] = in[at + round * gridDim.x * 256];
}

static void memory() {
  mergedStores<1, 2, 3, 4, 5, 6, 7, 8, 12, 16, 32>();
  for (const int blocks : {1, 4, 8})
    printf("dram-service: a load and a store take %.0f cycles with %d warps on a processor\n",
           cycles([=] { copyInTurn<<<processors * blocks, 256>>>(big, other); }) / 512, 8 * blocks);
  printf("dram-terabytes: read %.2f, write %.2f, copy %.2f\n",
         16e-6 * elementsPerMicrosecond<float4, true, false>(1, kBigBytes),
         16e-6 * elementsPerMicrosecond<float4, false, true>(1, kBigBytes),
         32e-6 * elementsPerMicrosecond<float4, true, true>(1, kBigBytes));
  for (const unsigned stride : {8, 16, 32, 64})
    printf("dram-unit-bytes: words %u bytes apart cost %.0f bytes to read, %.0f to write\n",
           4 * stride, 3e6 / elementsPerMicrosecond<float, true, false>(stride, kBigBytes),
           3e6 / elementsPerMicrosecond<float, false, true>(stride, kBigBytes));
  for (const size_t megabytes : {8, 16, 24, 32, 40, 48, 64})
    printf("l2-megabytes: %zu are read at %.2f TB/s\n", megabytes,
           16e-6 * elementsPerMicrosecond<float4, true, false>(1, megabytes << 20));
  const double perCycle = 1 / cyclesPerMicrosecond / processors;
  printf("l2 sectors a cycle and processor: read %.2f, written %.2f\n",
         perCycle * elementsPerMicrosecond<float4, true, false>(1, 8 << 20) / 2,
         perCycle * elementsPerMicrosecond<float4, false, true>(1, 8 << 20) / 2);
  for (const unsigned stride : {2, 4, 8, 16, 32, 33})
    printf("l2 sectors with words %u bytes apart: read %.2f, written %.2f\n", 4 * stride,
           perCycle * elementsPerMicrosecond<float, true, false>(stride, 8 << 20) *
               std::min(1.0, stride / 8.0),
           perCycle * elementsPerMicrosecond<float, false, true>(stride, 8 << 20) *
               std::min(1.0, stride / 8.0));
}

__global__ void reread(const float *in, float *out, int stride, int zero) {
  const float *own = in + threadIdx.x % 32 * stride;
  float sum = 0;
  for (int round = 0; round < 1024; ++round, own += zero)
    for (int part = 0; part < 8; ++part)
      sum += own[part * 32];
  if (sum == 12345.0F)
    *out = sum;
}

template <int kWords> __global__ void local(float *out, int laneStep, int step, bool stores) {
  float own[kWords];
  for (int word = 0; word < kWords; ++word)
    own[word] = word;
  float sum = 0;
  for (unsigned round = 0, at = threadIdx.x * laneStep; round < 1024; ++round, at += step)
    if (stores)
      own[at % kWords] = round;
    else
      sum += own[at % kWords];
  if (sum + own[step % kWords] == 12345.0F)
    *out = sum;
}

static void firstCache() {
  const int blocks = processors * 8;
  for (const int stride : {1, 8, 32, 33, 40, 1024})
    printf("l1 cycles a request, lanes %d bytes apart: %.1f\n", 4 * stride,
           cycles([=] { reread<<<blocks, 256>>>(big, other, stride, 0); }) / (64 * 8192));
  for (const bool stores : {false, true})
    for (const int laneStep : {0, 1})
      printf("local %s, %s index: %.1f cycles for 16 words, %.1f for 64\n",
             stores ? "store" : "load", laneStep ? "own" : "shared",
             cycles([=] { local<16><<<blocks, 256>>>(other, laneStep, 3, stores); }) / (64 * 1024),
             cycles([=] { local<64><<<blocks, 256>>>(other, laneStep, 3, stores); }) / (64 * 1024));
}

// Each load's address depends on the one before, which is 0.
__global__ void chase(const unsigned *in, unsigned *out, unsigned step, unsigned mask) {
  static __device__ unsigned resume;
  unsigned at = resume & mask;
  for (int round = 0; round < 8192; ++round)
    at = (at + step + in[at]) & mask;
  *out = resume = at;
}

__global__ void chaseShared(unsigned *out, bool waits) {
  __shared__ unsigned next[256];
  unsigned at = next[threadIdx.x] = threadIdx.x;
  for (int round = 0; round < 8192; ++round)
    if (waits)
      __syncthreads();
    else
      at = static_cast<volatile unsigned *>(next)[at];
  *out = at;
}

static void latencies() {
  cudaMemset(big, 0, kBigBytes);
  const auto through = [](unsigned words, unsigned step) {
    return cycles([=] { chase<<<1, 1>>>((unsigned *)big, (unsigned *)other, step, words - 1); }) /
           8192;
  };
  printf("latency l1 %.0f, l2 %.0f, dram %.0f\n", through(1 << 10, 32), through(1 << 18, 32),
         through(1 << 28, 1056));
  printf("latency shared %.0f, barrier %.0f\n",
         cycles([] { chaseShared<<<1, 32>>>((unsigned *)other, false); }) / 8192,
         cycles([] { chaseShared<<<1, 256>>>((unsigned *)other, true); }) / 8192);
}

template <typename T> __global__ void addGlobal(T *out, unsigned laneStep, unsigned blockStep) {
  atomicAdd(out + (threadIdx.x * laneStep + blockIdx.x * blockStep) % (1 << 20), T(1));
}

template <typename T> __global__ void addShared(T *out, unsigned laneStep) {
  __shared__ T sums[256];
  sums[threadIdx.x] = 0;
  __syncthreads();
  for (int round = 0; round < 16; ++round)
    atomicAdd(sums + threadIdx.x * laneStep, T(threadIdx.x + round));
  __syncthreads();
  out[threadIdx.x] = sums[threadIdx.x];
}

template <typename T> void atomics(const char *type) {
  const unsigned steps[][2] = {{0, 0}, {0, 1}, {0, 32}, {1, 0}, {1, 256}, {32, 0}, {32, 8192}};
  for (const auto &step : steps)
    printf("global %s atomics, lanes %u and blocks %u apart: %.3f cycles a lane\n", type, step[0],
           step[1],
           cycles([=] { addGlobal<<<16384, 256>>>((T *)big, step[0], step[1]); }) / (1 << 22));
  for (const unsigned step : {0, 1})
    printf("shared %s atomics, lanes %u apart: %.1f cycles a request\n", type, step,
           cycles([=] { addShared<<<processors * 64, 256>>>((T *)big, step); }) / (64 * 8 * 16));
}

template <typename T, typename Step> __global__ void repeat(T *out, T start, T given, Step step) {
  T value = start + T(threadIdx.x % 2);
#pragma unroll 16
  for (int round = 0; round < 2048; ++round)
    value = step(value, given);
  if (value == T(12345))
    *out = value;
}

// A processor issues four instructions a cycle, so slots are cycles times four.
template <typename T, typename Step> void operation(const char *name, T start, T given, Step step) {
  printf("%s: %.1f slots, latency %.0f\n", name,
         4 * cycles([=] { repeat<<<processors * 8, 256>>>((T *)big, start, given, step); }) /
             (64 * 2048),
         (cycles([=] { repeat<<<1, 32>>>((T *)big, start, given, step); }) - 4000) / 2048);
}

#define MEASURE(T, start, given, result)                                                           \
  operation<T>(#T " " #result, start, given, [] __device__(T x, T y) -> T { return result; })

template <typename T> void mathFunctions() {
  printf("with %zu bytes\n", sizeof(T));
  MEASURE(T, 1, 0.5, x * y + y);
  MEASURE(T, 1, 0.5, y / x + y);
  MEASURE(T, 1, 0.5, sqrt(x) + y);
  MEASURE(T, 1, 0.5, rsqrt(x) + y);
  MEASURE(T, 1, 0.5, exp(-x) + y);
  MEASURE(T, 1, 2, log(x) + y);
  MEASURE(T, 1, 0.5, sin(x) + y);
  MEASURE(T, 1, 0.5, tan(x) * y);
  MEASURE(T, 1, 0.5, tanh(x) + y);
  MEASURE(T, 1, 0.5, cosh(x) * y);
  MEASURE(T, 1, 0.5, atan(x) + y);
  MEASURE(T, 1, 0.5, erf(x) + y);
  MEASURE(T, 1, 0.5, cbrt(x) + y);
  MEASURE(T, 1, 0.5, pow(x, y) + y);
  MEASURE(T, 1, 0.5, lgamma(x) + 4 * y);
}

static void operations() {
  mathFunctions<float>();
  mathFunctions<double>();
  MEASURE(float, 1, 0.5, __expf(-x) + y);
  MEASURE(float, 1, 0.5, __shfl_xor_sync(~0U, x, 1) + y);
  MEASURE(float, 1, 0.5, x * 0.3 + y);
  MEASURE(float, 1, 0.5, int(x) + y);
  MEASURE(int, 1, 7, (x ^ y) + (x >> 1));
  MEASURE(int, 1, 7, x *x + y);
  MEASURE(int, 99, 7, x / y + 1000);
  MEASURE(int, 99, 7, 100000 / x + y);
  MEASURE(int, 99, 7, x / 7 + y);
  MEASURE(unsigned, 99, 7, x / y + 1000);
  MEASURE(long long, 99, 7, x / y + 1000);
  MEASURE(long long, 99, 7, x / y + (1LL << 40));
}

static void copies() {
  std::vector<char> pageable(1 << 26);
  void *pinned = nullptr;
  cudaMallocHost(&pinned, pageable.size());
  const auto copy = [](void *from, size_t bytes) {
    return microseconds([=] { cudaMemcpy(big, from, bytes, cudaMemcpyHostToDevice); });
  };
  printf("host-gigabytes: pageable %.1f, pinned %.1f; copy-microseconds %.1f\n",
         pageable.size() / copy(pageable.data(), pageable.size()) / 1e3,
         pageable.size() / copy(pinned, pageable.size()) / 1e3, copy(pageable.data(), 4));
}

int main() {
  cudaDeviceProp device;
  cudaGetDeviceProperties(&device, 0);
  processors = device.multiProcessorCount;
  printf("%s\nprocessors %d\n", device.name, processors);
  cudaMalloc(&big, kBigBytes);
  cudaMalloc(&other, kBigBytes);
  cudaMemset(big, 0, kBigBytes);
  launches();
  memory();
  firstCache();
  latencies();
  atomics<float>("float");
  atomics<int>("int");
  operations();
  copies();
}
