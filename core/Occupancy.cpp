#include "core/Occupancy.h"

#include <llvm/Support/MathExtras.h>

#include <array>

namespace lanelint {
namespace {

constexpr std::uint64_t kUnlimited = std::numeric_limits<unsigned>::max();

/// A warp takes its registers from the file of one scheduler.
std::uint64_t blocksByRegisters(unsigned registers, unsigned threads, const Target &target) {
  const RegisterFile &file = target.registers;
  if (registers == 0)
    return kUnlimited;
  if (registers > file.perThread)
    return 0;
  const std::uint64_t perWarp = llvm::alignTo(registers, file.unit) * target.warpSize;
  return file.perProcessor / file.partitions / perWarp * file.partitions /
         llvm::divideCeil(threads, target.warpSize);
}

} // namespace

llvm::StringRef limitName(Limit limit) {
  constexpr std::array<llvm::StringRef, 5> kNames{"threads", "blocks", "registers", "shared memory",
                                                  "barriers"};
  return kNames[static_cast<size_t>(limit)];
}

Occupancy occupancyOf(const BlockNeeds &needs, const Target &target) {
  const unsigned warps = llvm::divideCeil(needs.threads, target.warpSize);
  const unsigned mostWarps = target.maxResidentThreads / target.warpSize;
  const std::uint64_t shared =
      llvm::alignTo(needs.sharedBytes + target.reservedSharedBytes, target.sharedUnitBytes);
  const std::uint64_t byShared = shared != 0 ? target.sharedBytesPerProcessor / shared : kUnlimited;
  const std::array<std::uint64_t, 5> allowed{
      needs.threads <= target.maxBlockThreads ? mostWarps / warps : 0, target.maxResidentBlocks,
      blocksByRegisters(needs.registers, needs.threads, target),
      needs.sharedBytes <= target.sharedBytesPerBlock ? byShared : 0,
      needs.barriers != 0 && target.barriers != 0 ? target.barriers / needs.barriers : kUnlimited};
  Occupancy found{.blocks = static_cast<unsigned>(std::ranges::min(allowed))};
  found.warps = found.blocks * warps;
  found.share = static_cast<double>(found.warps) / mostWarps;
  for (size_t index = 0; index < allowed.size(); ++index)
    if (allowed[index] == found.blocks)
      found.limits.push_back(static_cast<Limit>(index));
  return found;
}

std::uint64_t sharedBytesFitting(unsigned blocks, const Target &target) {
  const std::uint64_t each =
      llvm::alignDown(std::min(target.sharedBytesPerProcessor / blocks, target.sharedBytesPerBlock),
                      target.sharedUnitBytes);
  return each - std::min<std::uint64_t>(each, target.reservedSharedBytes);
}

unsigned registersFitting(unsigned blocks, unsigned threads, const Target &target) {
  unsigned registers = target.registers.perThread;
  while (registers > 0 && blocksByRegisters(registers, threads, target) < blocks)
    --registers;
  return registers;
}

} // namespace lanelint
