// simt-aos-layout: a global access is strided because each lane has a struct of its own.
#include "core/Text.h"
#include "passes/gpu/rules/MemoryRule.h"

namespace lanelint {
namespace {

std::string cause(const AccessSummary &access) {
  const RecordUse *record = access.space == Space::Global ? strideRecord(access) : nullptr;
  return record ? "struct " + record->name : "";
}

AccessWording word(const AccessSummary &access, const KernelSummary &kernel) {
  const RecordUse &record = *strideRecord(access);
  const Figures mean = access.figures.value_or(Figures());
  std::vector<std::string> fields;
  for (const AccessSummary &other : kernel.accesses)
    if (other.figures && cause(other) == cause(access))
      if (const std::string &field = strideRecord(other)->field;
          !field.empty() && !llvm::is_contained(fields, quote(field)))
        fields.push_back(quote(field));

  std::string advice = text("keep each field of '{0}' in an array of its own", record.name);
  if (!fields.empty() && fields.size() <= 4)
    advice = text(fields.size() == 1 ? "keep {0} in an array of its own"
                                     : "keep {0} in arrays of their own",
                  listed(fields));
  if (record.field.empty() && llvm::isPowerOf2_64(record.bytes) &&
      record.bytes <= kernel.target->maxAccessBytes)
    advice += text(", or declare it alignas({0}) and use all of it, so that it moves in one access",
                   record.bytes);
  return {text("{0} moves {1} of the {2} bytes of each '{3}' at a time", action(access, kernel),
               access.bytes, record.bytes, record.name),
          text("lanes are one '{0}' apart: {1} a request where {2} would do", record.name,
               counted(mean.actual, kernel.target->sectorName), rounded(mean.ideal)),
          advice};
}

const Registered<KernelRule> kRule(memoryRule(kSimtAosLayout, cause, word));

} // namespace
} // namespace lanelint
