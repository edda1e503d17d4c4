#include "passes/simt/KernelRule.h"

#include "core/Text.h"

LLVM_INSTANTIATE_REGISTRY(lanelint::KernelRules)

namespace lanelint {

void addContext(Finding &finding, const KernelSummary &kernel, llvm::ArrayRef<Frame> frames) {
  finding.function = kernel.name;
  for (size_t inner = 0; inner + 1 < frames.size(); ++inner)
    finding.notes.push_back(text("in '{0}', called from '{1}' at {2}", frames[inner].function,
                                 frames[inner + 1].function, frames[inner + 1].where.brief()));
  const bool isInstance = kernel.name.find('<') != std::string::npos;
  finding.notes.push_back(text("{0}on {1}, {2}", isInstance ? text("in '{0}' ", kernel.name) : "",
                               kernel.target->name, kernel.blockPhrase));
  llvm::append_range(finding.assumptions, kernel.assumptions);
}

} // namespace lanelint
