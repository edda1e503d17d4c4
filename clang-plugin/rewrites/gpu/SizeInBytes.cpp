// Turns a launch's count of elements of dynamic shared memory into bytes.
#include "clang-plugin/ast/Syntax.h"
#include "clang-plugin/facts/Launches.h"
#include "clang-plugin/rewrites/Spelling.h"
#include "clang-plugin/rewrites/gpu/Kernel.h"
#include "core/Text.h"
#include "passes/gpu/hazards/Hazards.h"

namespace lanelint::gpu {

using namespace clang;
using namespace ast;

namespace {

void propose(const Finding &finding, const RewriteContext &context,
             std::vector<Candidate> &candidates) {
  const auto *fault = std::any_cast<OutOfBounds>(&finding.facts);
  const auto kernel =
      fault && fault->isDynamic && fault->element >= 0 && fault->element < fault->arrayBytes
          ? Kernel::of(finding, context)
          : std::nullopt;
  const std::vector<Placed> launches = kernel ? kernel->launches() : std::vector<Placed>();
  // The launch could not name the type of a template's element.
  if (launches.size() != 1 || kernel->function().isTemplateInstantiation())
    return;
  const auto *launch = dyn_cast<CUDAKernelCallExpr>(launches.front().statement);
  const ArrayRef<const Expr *> configuration =
      launch ? configurationOf(*launch) : ArrayRef<const Expr *>();
  const auto uses = allOf<DeclRefExpr>(&kernel->body());
  const auto array = llvm::find_if(
      uses, [&](const DeclRefExpr *use) { return isNamed(use->getDecl(), {fault->array}); });
  if (configuration.size() < 3 || array == uses.end() ||
      !allOf<UnaryExprOrTypeTraitExpr>(context.resolved(configuration[2])).empty())
    return;
  const auto range = context.source.rangeOf(configuration[2]->getSourceRange());
  if (!range)
    return;
  const std::string element = typeText(
      context.ast.getBaseElementType((*array)->getType()).getUnqualifiedType(), context.ast);
  Fix fix{"give the size of dynamic shared memory in bytes",
          Safety::Unsafe,
          {range->replacedBy(
              text("{0} * sizeof({1})", operandText(*configuration[2], context.source), element))}};
  candidates.push_back(clearing(finding, std::move(fix), kernel->body(), kernel->function(),
                                context, "every access is inside"));
  candidates.back().scope.clear();
}

const Registered<Rewrite> kRewrite({"size-in-bytes", propose});

} // namespace
} // namespace lanelint::gpu
