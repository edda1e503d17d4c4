#include "passes/gpu/rules/SharedLayouts.h"

#include "core/Occupancy.h"
#include "passes/gpu/rules/MemoryRule.h"

namespace lanelint {
namespace {

constexpr size_t kMostLayouts = 3;

/// Where a bank's word holds several elements, the next columns meet the banks in another way.
bool conflictsInAnyColumn(WarpRequest request, const Target &target) {
  for (unsigned moved = 0; moved < target.bankBytes; moved += request.bytes) {
    if (hasBankConflict(request, target))
      return true;
    // Neighbouring lanes that share a word would only straddle one more.
    if (std::cmp_less(std::abs(LanePattern(request).stride), target.bankBytes))
      break;
    for (std::uint64_t &address : request.addresses)
      address += request.bytes;
  }
  return false;
}

bool isWmma(const AccessSummary &access) { return access.isInside("load_matrix_sync"); }

/// Whether no access would conflict with each element moved to `place(row, column)`, where rows
/// have `rowElements`, and only runs of `unit` elements stay together and aligned.
bool clears(const SharedArray &array, const KernelSummary &kernel, std::uint64_t rowElements,
            std::uint64_t unit,
            llvm::function_ref<std::uint64_t(std::uint64_t, std::uint64_t)> place,
            bool onlyWmma = false) {
  return llvm::all_of(kernel.accesses, [&](const AccessSummary &access) {
    if (!access.shared || access.shared->address != array.address || (onlyWmma && !isWmma(access)))
      return true;
    WarpRequest request = access.witness;
    forEachLane(request.active, [&](unsigned lane) {
      const std::uint64_t offset = request.addresses[lane] - array.address;
      const std::uint64_t element = offset / array.elementBytes;
      request.addresses[lane] =
          array.address + offset % array.elementBytes +
          place(element / rowElements, element % rowElements) * array.elementBytes;
    });
    // Accesses that the assembler joined would simply come apart again.
    const std::uint64_t kept = unit * array.elementBytes;
    if (kept % request.bytes != 0 && access.transfer == Transfer::Plain)
      request.bytes = std::clamp<std::uint64_t>(access.site ? access.site->bytes : access.bytes, 1,
                                                request.bytes);
    return kept % request.bytes == 0 && !conflictsInAnyColumn(request, *kernel.target);
  });
}

std::uint64_t residentBlocks(const KernelSummary &kernel, std::uint64_t sharedBytes) {
  return occupancyOf({.threads = static_cast<unsigned>(volume(kernel.block)),
                      .sharedBytes = sharedBytes + kernel.resources.dynamicSharedBytes.value_or(0)},
                     *kernel.target)
      .blocks;
}

void findSwizzles(const KernelSummary &kernel, BankConflictFacts &facts) {
  const SharedArray &array = facts.array;
  const std::uint64_t bankElements =
      std::uint64_t{kernel.target->banks} * kernel.target->bankBytes / array.elementBytes;
  const std::uint64_t oldRow = array.rowElements != 0 ? array.rowElements : bankElements;
  // Padding that is there already, and does not work, has to go.
  const std::uint64_t row = oldRow % bankElements == 0 ? oldRow : llvm::bit_floor(oldRow);
  const std::uint64_t width = std::min(row, bankElements);
  if (llvm::any_of(kernel.accesses, [&](const AccessSummary &access) {
        return access.shared && access.shared->address == array.address && row != oldRow &&
               (!access.figures || access.shared->usedRowBytes > row * array.elementBytes);
      }))
    return;
  // The larger the unit, the more wide accesses survive.
  for (std::uint64_t unit = width / 2; unit >= 1; unit /= 2)
    for (std::uint64_t rows = 1; rows <= bankElements / width; rows *= 2)
      if (facts.swizzles.size() < kMostLayouts &&
          clears(array, kernel, oldRow, unit, [&](std::uint64_t y, std::uint64_t x) {
            return y * row + (x ^ (y / rows % (width / unit) * unit));
          }))
        facts.swizzles.push_back({row, rows, width / unit, unit});
}

} // namespace

BankConflictFacts findLayouts(const SharedArray &array, const KernelSummary &kernel) {
  BankConflictFacts facts{array};
  const std::uint64_t bankBytes = std::uint64_t{kernel.target->banks} * kernel.target->bankBytes;
  if (array.elementBytes == 0)
    return facts;
  if (llvm::any_of(kernel.accesses, [&](const AccessSummary &access) {
        return access.shared && access.shared->address == array.address && isWmma(access);
      }))
    facts.wmmaPadding = 0;
  for (std::uint64_t padding = 1;
       array.rowElements != 0 && padding * array.elementBytes < bankBytes &&
       facts.paddings.size() < kMostLayouts;
       ++padding) {
    const auto padded = [&](std::uint64_t y, std::uint64_t x) {
      return y * (array.rowElements + padding) + x;
    };
    if (clears(array, kernel, array.rowElements, padding, padded))
      facts.paddings.push_back(padding);
    if (facts.wmmaPadding == 0U &&
        clears(array, kernel, array.rowElements, padding, padded, /*onlyWmma=*/true))
      facts.wmmaPadding = padding;
  }
  if (!facts.paddings.empty())
    facts.paddingCostsOccupancy =
        residentBlocks(kernel, kernel.sharedBytes +
                                   array.bytes / array.rowElements * facts.paddings.front()) <
        residentBlocks(kernel, kernel.sharedBytes);
  if (!facts.wmmaPadding && llvm::isPowerOf2_64(array.elementBytes) &&
      array.elementBytes < bankBytes)
    findSwizzles(kernel, facts);
  return facts;
}

} // namespace lanelint
