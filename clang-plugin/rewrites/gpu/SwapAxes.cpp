// Swaps x and y within a block, in the kernel and at its launches. The same threads do the same
// work, and only fall into other warps.
#include "clang-plugin/ast/Configuration.h"
#include "clang-plugin/ast/Effects.h"
#include "clang-plugin/ast/Matchers.h"
#include "clang-plugin/rewrites/gpu/Kernel.h"
#include "core/Text.h"

namespace lanelint::gpu {

using namespace clang;
using namespace ast;

namespace {

bool swapBlock(const Placed &launch, const RewriteContext &context, Fix &fix) {
  const SourceEditor &source = context.source;
  const Expr *shape = launchShape(launch, 1);
  const VarDecl *variable = variableOf(shape);
  using namespace shapes;
  const auto side = [](StringRef name) { return expr(unless(cxxDefaultArgExpr())).bind(name); };
  const Match made(bared(cxxConstructExpr(
                       hasDeclaration(cxxConstructorDecl(ofClass(hasName("dim3")))),
                       argumentCountIs(3), hasArgument(0, side("x")), hasArgument(1, side("y")))),
                   context.resolved(shape), context.ast);
  const Variables &scope = context.variablesOf(*launch.function);
  if (!context.preprocessing.isSameInEveryBuild(launch.statement->getSourceRange(), scope.start) ||
      usesConfigurableClass(launch.statement, scope))
    return false;
  const bool isFixed =
      !variable ||
      (!isConfigurable(*variable, scope) &&
       context.preprocessing.isSameInEveryBuild(variable->getSourceRange(), scope.start));
  if (made && isRepeatable(made.get("x"), scope) && isRepeatable(made.get("y"), scope)) {
    const auto x = source.rangeOf(made.get("x")->getSourceRange());
    const auto y = source.rangeOf(made.get("y")->getSourceRange());
    if (x && y && source.text(*x) == source.text(*y) && isFixed)
      return true;
    if (x && y && !variable) {
      fix.edits.insert(fix.edits.end(), {x->replacedBy(source.text(*y).str()),
                                         y->replacedBy(source.text(*x).str())});
      return true;
    }
  }
  const auto range = source.rangeOf(shape->getSourceRange());
  if (!range || !variable ||
      !isNamed(variable->getType().getNonReferenceType()->getAsRecordDecl(), {"dim3"}))
    return false;
  fix.edits.push_back(range->replacedBy(text("dim3({0}.y, {0}.x, {0}.z)", source.text(*range))));
  return true;
}

void propose(const Finding &finding, const RewriteContext &context,
             std::vector<Candidate> &candidates) {
  const auto kernel =
      finding.rule == kSimtUncoalescedAccess ? Kernel::of(finding, context) : std::nullopt;
  const std::vector<Placed> launches = kernel ? kernel->launches() : std::vector<Placed>();
  if (!kernel || launches.empty() || kernel->hasHiddenLaunches())
    return;
  bool dependsOnOrder = false;
  for (const Kernel &instance : kernel->instances()) {
    const ThreadEffects own = threadEffectsOf(instance.variables());
    if (own.readsPlaceElsewhere)
      return;
    dependsOnOrder |= own.dependsOnOrder;
  }
  Fix fix{"swap x and y within the block"};
  bool editable = true;
  bool usesY = false;
  std::set<SourceLocation> swapped;
  walk(&kernel->body(), [&](const Stmt &part, ArrayRef<const Stmt *>) {
    const std::optional<GridValue> value = gridValueOf(part);
    if (!value)
      return true;
    swapped.insert(part.getBeginLoc());
    if ((value->kind != GridValue::ThreadIndex && value->kind != GridValue::BlockSize) ||
        value->axis > 1)
      return false;
    const auto axis = context.source.rangeOf(part.getEndLoc());
    editable &= axis && !part.getEndLoc().isMacroID();
    usesY |= value == GridValue{GridValue::ThreadIndex, 1};
    if (axis)
      fix.edits.push_back(axis->replacedBy(value->axis == 0 ? "y" : "x"));
    return false;
  });
  // An argument that a macro drops here may be used in another build.
  for (const Word &word : context.preprocessing.wordsOf(kernel->body().getSourceRange()))
    editable &=
        (word.text != "threadIdx" && word.text != "blockDim") || swapped.contains(word.spelled);
  if (!editable || !usesY || !llvm::all_of(launches, [&](const Placed &launch) {
        return swapBlock(launch, context, fix);
      }))
    return;
  if (!kernel->promiseAlike(fix))
    return;
  kernel->promiseNoOtherLaunch(fix);
  if (dependsOnOrder)
    addPromise(fix, "the order of its atomics and its output does not matter");
  candidates.push_back(kernel->cheaper(std::move(fix), Space::Global));
}

const Registered<Rewrite> kRewrite({"swap-axes", propose});

} // namespace
} // namespace lanelint::gpu
