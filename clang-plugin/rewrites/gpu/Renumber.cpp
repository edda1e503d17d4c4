// Numbers the threads of a block anew, inside the kernel. The same threads do the same work, and
// only fall into other warps, so no launch needs to change.
#include "clang-plugin/ast/Matchers.h"
#include "clang-plugin/rewrites/gpu/Kernel.h"
#include "core/Target.h"
#include "core/Text.h"

namespace lanelint::gpu {

using namespace clang;
using namespace ast;

namespace {

/// Puts `declarations` at the top, and `names` in the place of the thread's first indices.
bool renumber(const Kernel &kernel, StringRef declarations, ArrayRef<std::string> names, Fix &fix) {
  const Variables &scope = kernel.variables();
  const SourceEditor &source = scope.program.source;
  const auto brace = source.rangeOf(kernel.body().getLBracLoc());
  const auto first = kernel.body().body_empty()
                         ? std::nullopt
                         : source.rangeOfStatement(*kernel.body().body_front());
  bool isEditable = brace && first && allOf<LambdaExpr>(&kernel.body()).empty() && !scope.jumps;
  bool dependsOnOrder = false;
  for (const Kernel &instance : kernel.instances()) {
    const ThreadEffects effects = threadEffectsOf(instance.variables());
    isEditable &= !effects.readsPlaceElsewhere;
    dependsOnOrder |= effects.dependsOnOrder;
  }
  std::set<SourceLocation> seen;
  walk(&kernel.body(), [&](const Stmt &part, ArrayRef<const Stmt *>) {
    const std::optional<GridValue> value = gridValueOf(part);
    if (!value)
      return true;
    seen.insert(part.getBeginLoc());
    const auto range = source.rangeOf(part.getSourceRange());
    if (value->kind == GridValue::ThreadIndex && value->axis < names.size()) {
      isEditable &= range && !part.getBeginLoc().isMacroID();
      if (range)
        fix.edits.push_back(range->replacedBy(names[value->axis]));
    }
    return false;
  });
  // An argument that a macro drops here may be used in another build.
  for (const Word &word : scope.program.preprocessing.wordsOf(kernel.body().getSourceRange()))
    isEditable &= word.text != "threadIdx" || seen.contains(word.spelled);
  if (!isEditable || !kernel.promiseAlike(fix))
    return false;
  fix.edits.push_back(endOfLine(*brace, source).after(onNewLines(declarations, *first, source)));
  if (dependsOnOrder)
    addPromise(fix, "the order of its atomics and its output does not matter");
  return true;
}

void runAlongY(const Kernel &kernel, std::vector<Candidate> &candidates) {
  const Variables &scope = kernel.variables();
  if (!anyWithin(&kernel.body(), [](const Stmt &part) {
        return gridValueOf(part) == GridValue{GridValue::ThreadIndex, 1};
      }))
    return;
  const std::string thread = freshName("thread", scope);
  const std::array names{freshName("tx", scope), freshName("ty", scope)};
  Fix fix{"let the lanes of a warp run along y"};
  if (renumber(kernel,
               text("const unsigned {0} = threadIdx.y * blockDim.x + threadIdx.x;\n"
                    "const unsigned {1} = {0} / blockDim.y, {2} = {0} % blockDim.y;\n",
                    thread, names[0], names[1]),
               names, fix))
    candidates.push_back(kernel.cheaper(std::move(fix), Space::Global));
}

/// The `k` of a test of `thread % k` or `thread & (k - 1)` at a place; 0 if there is none.
std::int64_t periodAt(const Location &where, const Kernel &kernel) {
  const Variables &scope = kernel.variables();
  using namespace shapes;
  static const StatementMatcher kResidue =
      binaryOperator(hasAnyOperatorName("%", "&"), hasLHS(someExpr("number")),
                     hasRHS(someExpr("period")))
          .bind("residue");
  std::int64_t period = 0;
  anyWithin(&kernel.body(), [&](const Stmt &part) {
    const auto *branch = dyn_cast<IfStmt>(&part);
    const auto *choice = dyn_cast<SwitchStmt>(&part);
    if ((!branch && !choice) || scope.program.source.placeOf(part.getBeginLoc()) != where)
      return false;
    for (const Match &residue : Match::all(
             kResidue, scope.program.resolved(branch ? branch->getCond() : choice->getCond()),
             scope.ast)) {
      const Polynomial value = kernel.polynomialOf(residue.get("number"));
      const std::int64_t number = constantOf(residue.get("period"), scope.ast).value_or(0);
      if (value == kernel.threadNumber() || value == polynomialOf({GridValue::ThreadIndex}))
        period = residue.get<BinaryOperator>("residue")->getOpcode() == BO_Rem
                     ? number
                     : static_cast<std::int64_t>(llvm::NextPowerOf2(number));
    }
    return true;
  });
  return period;
}

void groupByResidue(const Finding &finding, const Kernel &kernel,
                    std::vector<Candidate> &candidates) {
  const std::int64_t period = periodAt(finding.where, kernel);
  const std::optional<Shape> block = kernel.block();
  if (period < 2 || !block ||
      (*block)[0] % (period * llvm::cantFail(findTarget(finding.gpus.front())).warpSize) != 0)
    return;
  const std::string name = freshName("thread", kernel.variables());
  Fix fix{
      text("group the threads by their number modulo {0}, so that a warp takes one side", period)};
  if (!renumber(kernel,
                text("const unsigned {0} = threadIdx.x % {1} * {2} + threadIdx.x / {1};\n", name,
                     (*block)[0] / period, period),
                name, fix))
    return;
  addPromise(fix, text("every launch has {0} threads along x", (*block)[0]));
  Candidate made = kernel.candidate(std::move(fix));
  made.confirm = [](const FixTrial &) { return "no warp is split"; };
  candidates.push_back(kernel.faster(std::move(made)));
}

void propose(const Finding &finding, const RewriteContext &context,
             std::vector<Candidate> &candidates) {
  const bool isStrided = finding.rule == kSimtUncoalescedAccess;
  const auto kernel =
      (isStrided || finding.rule == kSimtDivergentBranch) && context.dialect != Dialect::OpenCl
          ? Kernel::of(finding, context)
          : std::nullopt;
  if (kernel && isStrided)
    runAlongY(*kernel, candidates);
  else if (kernel)
    groupByResidue(finding, *kernel, candidates);
}

const Registered<Rewrite> kRewrite({"renumber", propose, /*rank=*/1});

} // namespace
} // namespace lanelint::gpu
