// Declares the pointers that a kernel only reads __restrict__.
#include "clang-plugin/rewrites/gpu/Kernel.h"
#include "passes/gpu/rules/RewriteFacts.h"

namespace lanelint::gpu {

using namespace clang;

namespace {

void propose(const Finding &finding, const RewriteContext &context,
             std::vector<Candidate> &candidates) {
  const auto *facts = std::any_cast<RestrictFacts>(&finding.facts);
  const auto kernel = facts ? Kernel::of(finding, context) : std::nullopt;
  if (!kernel)
    return;
  const FunctionDecl &function = kernel->function();
  Fix fix{"promise that nothing which the kernel writes overlaps what it reads", Safety::Unsafe};
  for (const unsigned index : facts->readOnly) {
    const ParmVarDecl *parameter =
        index < function.getNumParams() ? function.getParamDecl(index) : nullptr;
    const auto name = parameter ? context.source.rangeOf(parameter->getLocation()) : std::nullopt;
    if (!name || !parameter->getOriginalType()->isPointerType() ||
        kernel->variables().isNamedInType(parameter))
      return;
    fix.edits.push_back(name->before(context.words.restrictKeyword + std::string(" ")));
  }
  candidates.push_back(clearing(finding, std::move(fix), kernel->body(), function, context,
                                "no load waits for a store"));
}

const Registered<Rewrite> kRewrite({"restrict-parameters", propose});

} // namespace
} // namespace lanelint::gpu
