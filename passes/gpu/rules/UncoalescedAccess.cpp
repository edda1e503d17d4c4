// simt-uncoalesced-access: a global access touches more sectors than its data needs.
#include "core/Text.h"
#include "passes/gpu/rules/MemoryRule.h"

namespace lanelint {
namespace {

constexpr std::int64_t kRowBytes = 128;

bool isContiguous(const LanePattern &pattern, const AccessSummary &access) {
  return std::abs(pattern.stride) <= access.bytes;
}

std::string describe(const LanePattern &pattern, const AccessSummary &access,
                     const Target &target) {
  if (pattern.even && isContiguous(pattern, access))
    return text("the lanes' {0} bytes do not start at a multiple of {1}",
                laneCount(access.witness.active) * access.bytes, target.sectorBytes);
  if (isContiguous(pattern, access))
    return text("the warp falls into runs of {0} lanes that are {1} bytes apart", pattern.run,
                std::abs(pattern.jump));
  if (pattern.even || pattern.run > 2)
    return text("lanes are {0} bytes apart and use {1} each", std::abs(pattern.stride),
                access.bytes);
  return "the lanes' addresses are scattered";
}

std::string advise(const LanePattern &pattern, const AccessSummary &access,
                   const KernelSummary &kernel) {
  const Target &target = *kernel.target;
  const std::uint64_t stride = std::abs(pattern.stride);
  if (const llvm::StringRef option = libraryAdvice(access); !option.empty())
    return option.str();
  if (kernel.facts->library == Library::Kokkos)
    return "neighbouring iterations run in neighbouring lanes: give the View LayoutLeft, and make "
           "the parallel index its first";
  if (kernel.facts->library != Library::None)
    return "neighbouring items run in neighbouring lanes: store the array transposed, so that the "
           "item's index is the last";
  if (access.swapHelps)
    return text("swap the roles of {0} and {1}, so that x runs along a row",
                kernel.words.threadIndex[0], kernel.words.threadIndex[1]);
  if (pattern.even && isContiguous(pattern, access))
    return "align the first element, or let each thread move a whole word";
  if (isContiguous(pattern, access) && pattern.run == kernel.block[0])
    return text("make the block at least {0} threads wide in x", target.sectorBytes / access.bytes);
  if (isContiguous(pattern, access))
    return text("let at least {0} neighbouring lanes take neighbouring elements",
                target.sectorBytes / access.bytes);
  if (stride <= target.maxAccessBytes)
    return text("move each thread's {0} bytes with one aligned vector access, or keep the "
                "interleaved values in separate arrays",
                stride);
  if (access.lanesWalk)
    return "each thread walks its own stretch of memory: let the lanes share a stretch instead, "
           "starting at their lane number and stepping by the number of lanes";
  if (kernel.given->entry)
    return "stage the data through the unified buffer: copy whole rows in with "
           "asc_copy_gm2ub_align, let the threads reorder them there, and copy whole rows out";
  return text("let {0} run along the last index, or pass the data through a tile in {1}",
              kernel.words.threadIndex[kernel.block[0] == 1 && kernel.block[1] > 1 ? 1 : 0],
              kernel.words.sharedMemory);
}

std::string cause(const AccessSummary &access) {
  if (access.space != Space::Global || strideRecord(access))
    return "";
  const LanePattern pattern(access.witness);
  // However long the rows are, the cause is that lanes run across them.
  if (std::abs(pattern.stride) >= kRowBytes || pattern.isScattered(access.bytes))
    return "rows";
  return text("{0} elements, {1} lanes", pattern.stride / access.bytes,
              pattern.even ? 0 : pattern.run);
}

AccessWording word(const AccessSummary &access, const KernelSummary &kernel) {
  const LanePattern pattern(access.witness);
  const Figures mean = access.figures.value_or(Figures());
  return {text("{0} takes {1} times the memory traffic that it needs", action(access, kernel),
               rounded(access.ratio())),
          text("{0}: {1} a request where {2} would do", describe(pattern, access, *kernel.target),
               counted(mean.actual, kernel.target->sectorName), rounded(mean.ideal)),
          advise(pattern, access, kernel)};
}

const Registered<KernelRule> kRule(memoryRule(kSimtUncoalescedAccess, cause, word));

} // namespace
} // namespace lanelint
