// Stand-in for the host's queries about the processor.
#pragma once

#include <stdint.h>

namespace platform_ascendc {
enum class CoreMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM };
struct PlatformAscendC {
  uint32_t GetCoreNum() const;
  uint32_t GetCoreNumAic() const;
  uint32_t GetCoreNumAiv() const;
  void GetCoreMemSize(CoreMemType, uint64_t &) const;
};
struct PlatformAscendCManager {
  static PlatformAscendC *GetInstance(const char * = nullptr);
};
} // namespace platform_ascendc
