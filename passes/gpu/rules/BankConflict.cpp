// simt-bank-conflict: a shared access takes more wavefronts than its data needs.
#include "core/Text.h"
#include "passes/gpu/rules/MemoryRule.h"
#include "passes/gpu/rules/SharedLayouts.h"

namespace lanelint {
namespace {

std::string advise(const AccessSummary &access, const KernelSummary &kernel) {
  if (const RecordUse *record = strideRecord(access))
    return text(
        "keep each field of '{0}' in a shared array of its own, or pad the struct to an odd "
        "number of words",
        record->name);
  if (crossesCopiedRows(access, kernel)) {
    const std::int64_t unit = kernel.target->sharedUnitBytes;
    const std::int64_t units = LanePattern(access.witness).stride / unit;
    return units % 2 == 1
               ? text("a copy needs rows of a multiple of {0} bytes, and no such length does "
                      "better; if threads fill the buffer, add {1} bytes to each row",
                      unit, kernel.target->bankBytes)
               : text("give each row {0} elements in place of {1}, which is the best that a copy "
                      "allows",
                      (units + 1) * unit / access.bytes, units * unit / access.bytes);
  }
  const BankConflictFacts layouts =
      access.shared ? findLayouts(*access.shared, kernel) : BankConflictFacts();
  const SharedArray &array = layouts.array;
  if (!layouts.paddings.empty())
    return text("give each row of '{0}' {1} elements in place of {2}", array.name,
                array.rowElements + layouts.paddings.front(), array.rowElements);
  if (const std::uint64_t padding = layouts.wmmaPadding.value_or(0); padding != 0)
    return text("give each row of '{0}' {1} elements in place of {2}, and pass that as WMMA's "
                "leading dimension; the other accesses keep a smaller conflict",
                array.name, array.rowElements + padding, array.rowElements);
  if (layouts.wmmaPadding)
    return "make each row 16 bytes longer, and pass that length as WMMA's leading dimension";
  if (array.rowElements != 0)
    return text("no padding suits every access to '{0}': {1}let neighbouring lanes take "
                "neighbouring columns",
                array.name, layouts.swizzles.empty() ? "" : "XOR the column with the row, or ");
  return text("let neighbouring lanes use neighbouring elements, or skip one element after every "
              "{0} bytes",
              kernel.target->banks * kernel.target->bankBytes);
}

std::string cause(const AccessSummary &access) {
  if (access.space != Space::Shared)
    return "";
  return "in " + (access.shared ? access.shared->name : access.array);
}

AccessWording word(const AccessSummary &access, const KernelSummary &kernel) {
  const Target &target = *kernel.target;
  const Figures worst = requestCost(access.witness, target);
  const LanePattern pattern(access.witness);
  std::set<std::uint64_t> banks;
  forEachLane(access.witness.active, [&](unsigned lane) {
    banks.insert(access.witness.addresses[lane] / target.bankBytes % target.banks);
  });
  const unsigned lanes = laneCount(access.witness.active);

  std::string how = "lanes meet in the same banks";
  if (pattern.even)
    how = text("lanes are {0} apart, so all {1} {2} {3}",
               counted(static_cast<double>(std::abs(pattern.stride)), "byte"), lanes,
               access.bytes > target.bankBytes ? "start in" : "use",
               banks.size() == 1 ? "one bank" : text("{0} banks", banks.size()));
  else if (std::abs(pattern.stride) <= access.bytes)
    how = text("runs of {0} lanes start {1} bytes apart, so their banks overlap", pattern.run,
               std::abs(pattern.jump));
  else if (pattern.run > 2)
    how = text("lanes are {0} bytes apart, in runs of {1}", std::abs(pattern.stride), pattern.run);
  std::string evidence = text("{0}: {1} where {2} would do", how,
                              counted(worst.actual, "wavefront"), rounded(worst.ideal));
  if (rounded(worst.ratio()) != rounded(access.ratio()))
    evidence +=
        text(" in the worst request, and {0} times the ideal over all", rounded(access.ratio()));
  std::any facts;
  if (access.shared)
    facts = findLayouts(*access.shared, kernel);
  return {
      text("{0}-way bank conflict {1}", rounded(std::ceil(worst.ratio())), action(access, kernel)),
      evidence, advise(access, kernel), facts};
}

const Registered<KernelRule> kRule(memoryRule(kSimtBankConflict, cause, word));

} // namespace
} // namespace lanelint
