// Replaces a tree reduction that pairs neighbours: by the first warp's sum and shuffles, or where a
// block may be smaller than a warp, by folding the upper half onto the lower.
#include "clang-plugin/ast/Configuration.h"
#include "clang-plugin/ast/Matchers.h"
#include "clang-plugin/rewrites/gpu/Kernel.h"
#include "core/Text.h"

namespace lanelint::gpu {

using namespace clang;
using namespace ast;

namespace {

/// `for (step = 1; step < size; step *= 2) { [index = ...;] if (test) own[i] += own[i + step];
/// barrier(); }`.
struct Tree {
  const ForStmt *loop = nullptr;
  const VarDecl *step = nullptr;
  const Expr *size = nullptr;
  const ArraySubscriptExpr *own = nullptr;
  const Stmt *barrier = nullptr;
};

bool isBarrier(const Stmt *statement) {
  const auto *call = dyn_cast_or_null<CallExpr>(bare(dyn_cast<Expr>(statement)));
  const Expr *group = call && call->getNumArgs() == 1 ? call->getArg(0) : nullptr;
  if (const auto *member = dyn_cast_or_null<CXXMemberCallExpr>(call))
    group = member->getImplicitObjectArgument();
  return call && calleeOf(call) &&
         (calleeOf(call)->getBuiltinID() != 0 || isInLibrary(*calleeOf(call))) &&
         (isNamed(calleeOf(call), {"__syncthreads", "asc_syncthreads", "barrier"}) ||
          (isNamed(calleeOf(call), {"sync"}) && group &&
           isNamed(bare(group)->getType()->getAsRecordDecl(), {"thread_block"})));
}

std::optional<Tree> treeOf(const Stmt *loop, const Kernel &kernel) {
  using namespace shapes;
  static const StatementMatcher kStep =
      expr(bared(declRefExpr(to(varDecl(hasInitializer(expr(constant(1)))).bind("step")))))
          .bind("distance");
  static const StatementMatcher kTree =
      forStmt(hasLoopInit(declStmt(declCountIs(1))),
              hasIncrement(
                  anyOf(operation("*=", kStep, constant(2)), operation("<<=", kStep, constant(1)))),
              hasCondition(operation("<", sameVariable("step"), someExpr("size"))),
              hasBody(compoundStmt().bind("body")));
  static const StatementMatcher kFold =
      ifStmt(plainIf(), unless(hasElse(anything())),
             hasThen(soleStatement(operation("+=", bared(arraySubscriptExpr().bind("own")),
                                             bared(arraySubscriptExpr().bind("other"))))),
             hasCondition(anyOf(
                 operation("==", bared(operation("%", someExpr("thread"), someExpr("period"))),
                           constant(0)),
                 operation("<", someExpr("slot"), someExpr("end")))));
  const Variables &scope = kernel.variables();
  const Match tree(kTree, loop, scope.ast);
  const std::vector<const Stmt *> steps =
      tree ? statementsOf(tree.get<Stmt>("body")) : std::vector<const Stmt *>();
  const Match fold(kFold, steps.size() >= 2 ? steps[steps.size() - 2] : nullptr, scope.ast);
  if (!fold || !isBarrier(steps.back()) || !scope.isDeclaredIn(tree.get<VarDecl>("step"), loop) ||
      !llvm::all_of(ArrayRef(steps).drop_back(2), [&](const Stmt *s) {
        return isa<DeclStmt>(s) && cast<DeclStmt>(s)->isSingleDecl() &&
               scope.definitionOf(dyn_cast<VarDecl>(cast<DeclStmt>(s)->getSingleDecl()));
      }))
    return std::nullopt;
  const auto *own = fold.get<ArraySubscriptExpr>("own");
  const auto *other = fold.get<ArraySubscriptExpr>("other");
  const auto value = [&](const Expr *expression) { return kernel.polynomialOf(expression); };
  const Polynomial thread = polynomialOf({GridValue::ThreadIndex});
  const Polynomial distance = value(tree.get("distance"));
  const Polynomial slot = value(own->getIdx());
  const bool pairsNeighbours =
      fold.get("thread") ? slot == thread && value(fold.get("thread")) == thread &&
                               value(fold.get("period")) == distance * 2
                         : slot == thread * distance * 2 && value(fold.get("slot")) == slot &&
                               value(fold.get("end")) == value(tree.get("size"));
  if (!pairsNeighbours || value(other->getIdx()) != slot + distance ||
      !variableOf(own->getBase()) || variableOf(own->getBase()) != variableOf(other->getBase()) ||
      gridValuesIn(tree.get("size"), scope).contains({GridValue::ThreadIndex}))
    return std::nullopt;
  return Tree{cast<ForStmt>(loop), tree.get<VarDecl>("step"), tree.get("size"), own, steps.back()};
}

/// The other elements are left with other partial sums, so nothing may read them.
bool readsOnlyTotal(const Tree &tree, const Variables &scope) {
  const VarDecl *array = variableOf(tree.own->getBase());
  return array->isLocalVarDecl() && scope.hiddenUsesOf(array).empty() &&
         llvm::all_of(scope.usesIn(array, nullptr), [&](const Expr *use) {
           const auto *element =
               dyn_cast_or_null<ArraySubscriptExpr>(scope.parentOf(scope.parentOf(use)));
           const bool runsBefore = scope.parentOf(tree.loop) == scope.function.getBody() &&
                                   scope.ast.getSourceManager().isBeforeInTranslationUnit(
                                       use->getBeginLoc(), tree.loop->getBeginLoc());
           return scope.isWithin(use, tree.loop) ||
                  (element && scope.usageOf(element) != Usage::Escapes &&
                   (runsBefore ||
                    (constantOf(element->getIdx(), scope.ast) == 0 &&
                     settingsOf(element->getIdx(), scope).empty()) ||
                    assignmentOf(scope.writerOf(element))));
         });
}

std::optional<Fix> replaced(const Placed &placed, const RewriteContext &context) {
  const Kernel kernel = Kernel::of(*placed.function, context);
  const Variables &scope = kernel.variables();
  const SourceEditor &source = context.source;
  const std::optional<Tree> tree =
      isKernel(*placed.function) ? treeOf(placed.statement, kernel) : std::nullopt;
  const auto whole = tree ? source.rangeOfStatement(*tree->loop) : std::nullopt;
  const auto barrier = tree ? source.rangeOfStatement(*tree->barrier) : std::nullopt;
  const auto *block = dyn_cast<CompoundStmt>(placed.parents.front());
  // The new loop numbers the threads by x alone, and needs every element at its start.
  if (!whole || !barrier || !block || block->body_front() == tree->loop ||
      !isBarrier(*std::prev(llvm::find(block->body(), tree->loop))) ||
      !readsOnlyTotal(*tree, scope) ||
      !context.preprocessing.isMovable(tree->loop->getSourceRange()) || scope.jumps ||
      kernel.readsOtherAxes() || anyWithin(&kernel.body(), [](const Stmt &part) {
        return isCallOf(&part, "get_local_linear_id") || isa<ReturnStmt>(part);
      }))
    return std::nullopt;
  const std::string indent = source.indentStep(*whole);
  const StringRef array = variableOf(tree->own->getBase())->getName();
  const std::string counter =
      text("{0} {1}", typeText(tree->step->getType(), *placed.function), tree->step->getName());
  const std::string size = operandText(*tree->size, source);
  const char *thread = context.words.threadIndex[0];
  const QualType type = tree->own->getType();
  const bool shuffles = context.dialect == Dialect::Cuda && kernel.hasWholeWarps() &&
                        kernel.block() && canShuffle(type, context.ast);
  Fix fix{shuffles ? "let the first warp add the elements up, with shuffles"
                   : "fold the upper half onto the lower",
          Safety::Unsafe};
  fix.title += ", which may change rounding";
  addPromise(fix, text("{0} is a power of two, with as many threads{1}", quote(size),
                       shuffles ? " and at least 32" : ""));
  if (!variableOf(tree->own->getBase())->getType()->isConstantArrayType())
    addPromise(fix, text("no other name reads the elements of {0}", quote(array)));
  std::string code;
  if (shuffles) {
    const std::string sum = freshName("sum", scope);
    const std::string inner =
        text("{0} {1} = 0;\nfor ({2} = {3}; {4} < {5}; {4} += 32)\n{6}{1} += {7}[{4}];\n{8}if ({3} "
             "== 0) {7}[0] = {1};",
             typeText(type, *placed.function), sum, counter, thread, tree->step->getName(), size,
             indent, array, butterfly(sum, "", kWarpLanes, kAllLanes, indent, kernel));
    code = text("if ({0} < 32) {{\n{1}{2}\n}\n{3}", thread, indent,
                llvm::join(llvm::split(inner, '\n'), "\n" + indent), source.text(*barrier));
  } else {
    code = text("for ({0} = {1} / 2; {2} > 0; {2} /= 2) {{\n{3}if ({4} < {2})\n{3}{3}{5}[{4}] += "
                "{5}[{4} + {2}];\n{3}{6}\n}",
                counter, size, tree->step->getName(), indent, thread, array, source.text(*barrier));
  }
  // The comments inside speak of the old pairs.
  fix.edits = {whole->replacedBy(StringRef(onNewLines(code, *whole, source)).ltrim().str())};
  return fix;
}

void propose(const Finding &finding, const RewriteContext &context,
             std::vector<Candidate> &candidates) {
  const bool conflicts = finding.rule == kSimtBankConflict;
  const auto kernel = conflicts || finding.rule == kSimtDivergentBranch
                          ? Kernel::of(finding, context)
                          : std::nullopt;
  std::optional<Fix> fix = kernel
                               ? agreed(context.loopsAt(finding.where),
                                        [&](const Placed &loop) { return replaced(loop, context); })
                               : std::nullopt;
  if (!fix)
    return;
  if (hasUnseenInstances(kernel->function(), context))
    addPromise(*fix, kLikeInstances);
  Candidate &added = candidates.emplace_back(kernel->candidate(std::move(*fix)));
  added.confirm = [conflicts](const FixTrial &) {
    return conflicts ? "no conflict" : "whole warps drop out";
  };
}

const Registered<Rewrite> kRewrite({"sequential-reduction", propose});

} // namespace
} // namespace lanelint::gpu
