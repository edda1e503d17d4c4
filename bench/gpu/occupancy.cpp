// Prints what the CUDA toolkit's cuda_occupancy.h gives for a seeded sweep of configurations, as
// many for each GPU as the argument says. It needs no GPU:
//   c++ -I/usr/local/cuda/include occupancy.cpp && ./a.out 250
#include <cuda_occupancy.h>

#include <cstdio>
#include <cstdlib>
#include <random>

namespace {

/// What the runtime reports for a GPU, and the header takes as input.
struct Gpu {
  int version;
  int threads;
  size_t sharedKilobytes;
};

constexpr Gpu kGpus[] = {{70, 2048, 96},   {75, 1024, 64},  {80, 2048, 164}, {86, 1536, 100},
                         {87, 1536, 164},  {89, 1536, 100}, {90, 2048, 228}, {100, 2048, 228},
                         {110, 1536, 228}, {120, 1536, 100}};

cudaOccDeviceProp describe(const Gpu &gpu) {
  cudaOccDeviceProp device;
  device.computeMajor = gpu.version / 10;
  device.computeMinor = gpu.version % 10;
  device.maxThreadsPerBlock = 1024;
  device.maxThreadsPerMultiprocessor = gpu.threads;
  device.regsPerBlock = device.regsPerMultiprocessor = 65536;
  device.warpSize = 32;
  device.numSms = 1;
  device.sharedMemPerBlock = 48 << 10;
  device.sharedMemPerMultiprocessor = gpu.sharedKilobytes << 10;
  device.reservedSharedMemPerBlock = gpu.version >= 80 ? 1024 : 0;
  device.sharedMemPerBlockOptin =
      device.sharedMemPerMultiprocessor - device.reservedSharedMemPerBlock;
  return device;
}

} // namespace

int main(int count, char **arguments) {
  const int rows = count == 2 ? std::atoi(arguments[1]) : 0;
  if (rows <= 0) {
    std::fputs("error: give the number of configurations for each GPU\n", stderr);
    return 2;
  }
  std::mt19937 random(1);
  // Small values are as likely as large ones, so that each resource gets to be the limit.
  const auto upTo = [&](unsigned most) {
    const unsigned reach = most >> random() % 6;
    return static_cast<int>(random() % (reach + 1));
  };
  std::puts("gpu\tthreads\tregisters\tshared\tbarriers\tblocks");
  for (const Gpu &gpu : kGpus)
    for (int row = 0; row < rows; ++row) {
      const cudaOccDeviceProp device = describe(gpu);
      const int threads = row % 2 == 0 ? 32 * (1 + upTo(31)) : 1 + upTo(1030);
      const size_t shared = row % 3 == 0 ? 0 : upTo(device.sharedMemPerMultiprocessor + 2048);
      cudaOccFuncAttributes kernel;
      kernel.maxThreadsPerBlock = 1024;
      kernel.numRegs = 8 + upTo(247);
      kernel.numBlockBarriers = row % 5 == 0 ? upTo(16) : 1;
      kernel.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;
      kernel.maxDynamicSharedSizeBytes = shared;
      const cudaOccDeviceState state;
      cudaOccResult result;
      if (cudaOccMaxActiveBlocksPerMultiprocessor(&result, &device, &kernel, &state, threads,
                                                  shared) != CUDA_OCC_SUCCESS) {
        std::fprintf(stderr, "error: this toolkit does not know sm_%d\n", gpu.version);
        return 2;
      }
      std::printf("sm_%d\t%d\t%d\t%zu\t%d\t%d\n", gpu.version, threads, kernel.numRegs, shared,
                  kernel.numBlockBarriers, result.activeBlocksPerMultiprocessor);
    }
}
