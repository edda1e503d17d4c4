// Launches more blocks of a kernel that strides over its elements with whatever grid it is given.
#include "clang-plugin/ast/Effects.h"
#include "clang-plugin/ast/Matchers.h"
#include "clang-plugin/rewrites/gpu/Elements.h"
#include "core/Text.h"

namespace lanelint::gpu {

using namespace clang;
using namespace ast;

namespace {

/// Whether it is declarations and then `for (i = thread; i < n; i += threads)`, in which each
/// iteration stores only to the elements at `i`, and nothing else depends on the grid.
bool stridesOverOwnElements(const Kernel &kernel) {
  const Variables &scope = kernel.variables();
  const auto loop =
      kernel.body().body_empty() ? std::nullopt : asCounted(kernel.body().body_back(), scope);
  const auto elements = elementsIn(&kernel.body(), scope);
  if (!loop || !elements || loop->falls || !loop->start || !loop->step || kernel.cooperates() ||
      kernel.polynomialOf(loop->start) != polynomialOf({GridValue::GlobalIndex}) ||
      kernel.polynomialOf(loop->step) != polynomialOf({GridValue::GlobalSize}))
    return false;
  const Stmt *body = loop->loop->getBody();
  const Match test(shapes::bared(shapes::operation("<", shapes::theVariable(loop->counter),
                                                   shapes::someExpr("end"))),
                   loop->loop->getCond(), scope.ast);
  const auto isOwn = [&](const Element &each) {
    const bool isStored = llvm::any_of(
        *elements, [&](const Element &other) { return other.writes && other.array == each.array; });
    return !isStored || (!each.isAtomic && each.subscript &&
                         variableOf(each.subscript->getBase()) == each.array &&
                         variableOf(each.subscript->getIdx()) == loop->counter);
  };
  return test && !mentions(test.get("end"), loop->counter) &&
         gridValuesIn(test.get("end"), scope).empty() &&
         gridValuesIn(body, scope, loop->counter).empty() && !scope.setsOuterVariable(body, body) &&
         llvm::all_of(*elements, isOwn) &&
         llvm::all_of(llvm::drop_end(kernel.body().body()), llvm::IsaPred<DeclStmt>) &&
         allOf<BreakStmt>(body).empty() && allOf<ReturnStmt>(body).empty();
}

void propose(const Finding &finding, const RewriteContext &context,
             std::vector<Candidate> &candidates) {
  // A small grid is often what makes narrow accesses slow.
  const auto kernel = finding.rule == kSimtLaunchShape || finding.rule == kSimtNarrowAccess
                          ? Kernel::of(finding, context)
                          : std::nullopt;
  if (!kernel || !llvm::all_of(kernel->instances(), stridesOverOwnElements))
    return;
  for (const unsigned factor : {8, 32}) {
    Fix fix{text("launch {0} times the blocks", factor), Safety::Safe,
            kernel->multiplyGrids(factor)};
    addPromise(fix,
               "its arrays do not overlap in part, and the grid and the elements stay below 2^30");
    if (!fix.edits.empty() && kernel->promiseAlike(fix))
      candidates.push_back(kernel->faster(kernel->candidate(std::move(fix))));
  }
}

const Registered<Rewrite> kRewrite({"enlarge-grid", propose, /*rank=*/3});

} // namespace
} // namespace lanelint::gpu
