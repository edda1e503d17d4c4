// Adds the guard that surplus threads need, or rounds up a grid that is cut short.
#include "clang-plugin/ast/Configuration.h"
#include "clang-plugin/ast/Effects.h"
#include "clang-plugin/ast/Matchers.h"
#include "clang-plugin/rewrites/gpu/Kernel.h"
#include "core/Text.h"
#include "passes/gpu/hazards/Hazards.h"

#include <clang/AST/TypeLoc.h>

namespace lanelint::gpu {

using namespace clang;
using namespace ast;

namespace {

/// Follows the variables and conversions behind one side of a launch's grid to its division.
const BinaryOperator *divisionIn(const Expr *side, unsigned axis, const RewriteContext &context) {
  if (const Expr *value = context.resolved(side); value != side)
    return divisionIn(value, axis, context);
  using namespace shapes;
  const Match found(
      bared(anyOf(cxxConstructExpr(hasArgument(axis, someExpr("side"))),
                  explicitCastExpr(hasSourceExpression(someExpr("operand"))),
                  callExpr(callee(functionDecl(hasAnyName("ceil", "ceilf", "ceill"))),
                           hasArgument(0, someExpr("operand"))),
                  binaryOperator(hasOperatorName("/"), hasType(isInteger())).bind("division"))),
      side, context.ast);
  if (found.get("side"))
    return divisionIn(found.get("side"), 0, context);
  return found.get("operand") ? divisionIn(found.get("operand"), axis, context)
                              : found.get<BinaryOperator>("division");
}

/// The size that `(size + step - 1) / step` or `(size + 255) / 256` rounds up.
const Expr *roundedSize(const BinaryOperator *division, const ASTContext &ast) {
  using namespace shapes;
  static const StatementMatcher kSum = operation("+", bared(someExpr("size")), expr());
  return Match(operation("/", anyOf(kSum, operation("-", kSum, expr())), expr()), division, ast)
      .get("size");
}

/// Whether another launch in the function is given one of this one's pointers, and so may do the
/// rest.
bool isFollowedUp(const Placed &launch) {
  const std::vector<const DeclRefExpr *> given = allOf<DeclRefExpr>(launch.statement);
  return llvm::any_of(
      allOf<CUDAKernelCallExpr>(launch.function->getBody()), [&](const CallExpr *other) {
        return other != launch.statement && llvm::any_of(given, [&](const DeclRefExpr *use) {
                 return use->getType()->isPointerType() && mentions(other, use->getDecl());
               });
      });
}

/// Whether two launches have the same shapes and numbers, whatever their pointers.
bool areAlike(const Placed &a, const Placed &b, const RewriteContext &context) {
  const auto same = [&](const Expr *x, const Expr *y) {
    return a.function == b.function && isSame(*x, *y, context.variablesOf(*a.function));
  };
  return same(launchShape(a, 0), launchShape(b, 0)) && same(launchShape(a, 1), launchShape(b, 1)) &&
         llvm::equal(cast<CallExpr>(a.statement)->arguments(),
                     cast<CallExpr>(b.statement)->arguments(), [&](const Expr *x, const Expr *y) {
                       return !x->getType()->isIntegerType() || same(x, y);
                     });
}

std::optional<Fix> guard(const Overrun &overrun, const Kernel &kernel,
                         const RewriteContext &context) {
  const SourceEditor &source = context.source;
  const FunctionDecl &function = kernel.function();
  const auto [declaration, index] = kernel.indexOn(static_cast<char>('x' + overrun.axis));
  const auto line = declaration ? source.rangeOfStatement(*declaration) : std::nullopt;
  const std::vector<Placed> launches = kernel.launches();
  // A thread that returns would be missed at a barrier.
  if (!line || launches.empty() || kernel.cooperates() || !overrun.hasThreadForEach ||
      !llvm::all_of(llvm::drop_begin(launches), [&](const Placed &other) {
        return areAlike(launches.front(), other, context);
      }))
    return std::nullopt;
  Fix fix{"let the surplus threads return", Safety::Unsafe};
  const auto *launch = cast<CallExpr>(launches.front().statement);
  const Expr *size =
      roundedSize(divisionIn(launchShape(launches.front(), 0), overrun.axis, context), context.ast);
  const std::string sizeText = size ? source.text(size->getSourceRange()) : "";
  std::string limit;
  if (overrun.sizeParameter && *overrun.sizeParameter < function.getNumParams())
    if (const ParmVarDecl *parameter = function.getParamDecl(*overrun.sizeParameter);
        parameter->getType()->isIntegerType() &&
        !kernel.variables().isWrittenIn(parameter, nullptr))
      limit = parameter->getName();
  if (limit.empty()) {
    const auto closing = source.rangeOf(function.getFunctionTypeLoc().getRParenLoc());
    const auto given = source.rangeOf(launch->getRParenLoc());
    if (!variableOf(size) || !closing || !given || launches.size() != 1 || function.param_empty() ||
        function.getPreviousDecl() || kernel.hasHiddenLaunches() ||
        context.mayChange(launches.front().function->getBody(), variableOf(size)))
      return std::nullopt;
    limit =
        kernel.variables().hasName(sizeText) ? freshName("count", kernel.variables()) : sizeText;
    fix.edits = {closing->before(text(", {0} {1}", typeText(size->getType(), context.ast), limit)),
                 given->before(", " + sizeText)};
    fix.title = text("pass '{0}', and {1}", sizeText, fix.title);
    if (isVisibleElsewhere(function))
      fix.title += ", if no other file launches the kernel";
  }
  fix.edits.push_back(
      endOfLine(*line, source)
          .after(
              onNewLines(text("if ({0} >= {1}) return;", index->getName(), limit), *line, source)));
  return fix;
}

/// `i <= n` and `i > n`.
std::optional<Fix> tighten(const Overrun &overrun, const Kernel &kernel,
                           const RewriteContext &context) {
  const VarDecl *index = kernel.indexOn(static_cast<char>('x' + overrun.axis)).second;
  if (!index)
    return std::nullopt;
  using namespace shapes;
  const StatementMatcher lets =
      binaryOperator(hasAnyOperatorName("<=", ">"), hasLHS(theVariable(index)),
                     hasRHS(bared(declRefExpr(to(parmVarDecl())))))
          .bind("test");
  for (const Match &found : Match::all(lets, &kernel.body(), context.ast)) {
    const auto *test = found.get<BinaryOperator>("test");
    if (const auto sign = context.source.rangeOf(test->getOperatorLoc()))
      return Fix{"keep out the thread at the end itself",
                 Safety::Unsafe,
                 {sign->replacedBy(test->getOpcode() == BO_LE ? "<" : ">=")}};
  }
  return std::nullopt;
}

std::optional<Fix> roundUp(const DroppedTail &dropped, const Finding &finding, const Kernel &kernel,
                           const RewriteContext &context) {
  const SourceEditor &source = context.source;
  for (const Placed &launch : kernel.launches()) {
    const BinaryOperator *division = divisionIn(launchShape(launch, 0), dropped.axis, context);
    const auto size =
        division ? source.rangeOf(division->getLHS()->getSourceRange()) : std::nullopt;
    const std::string step = division ? operandText(*division->getRHS(), source) : "";
    if (!size || step.empty() || source.placeOf(launch.statement->getBeginLoc()) != finding.where ||
        !isRepeatable(division->getRHS(), context.variablesOf(*launch.function)))
      continue;
    if (isFollowedUp(launch))
      return std::nullopt;
    const auto *literal = dyn_cast<IntegerLiteral>(bare(division->getRHS()));
    const std::string more = literal && !literal->getBeginLoc().isMacroID()
                                 ? std::to_string(literal->getValue().getZExtValue() - 1)
                                 : step + " - 1";
    return Fix{"round the number of blocks up",
               Safety::Unsafe,
               {size->before("("), size->after(text(" + {0})", more))}};
  }
  return std::nullopt;
}

void propose(const Finding &finding, const RewriteContext &context,
             std::vector<Candidate> &candidates) {
  const auto kernel =
      finding.rule == kSimtMissingTail ? Kernel::of(finding, context) : std::nullopt;
  if (!kernel)
    return;
  std::optional<Fix> fix;
  const auto *overrun = std::any_cast<Overrun>(&finding.facts);
  if (const auto *dropped = std::any_cast<DroppedTail>(&finding.facts); dropped && dropped->guarded)
    fix = roundUp(*dropped, finding, *kernel, context);
  else if (overrun)
    fix = overrun->tested ? tighten(*overrun, *kernel, context) : guard(*overrun, *kernel, context);
  if (!fix)
    return;
  Candidate &added = candidates.emplace_back(kernel->candidate(std::move(*fix)));
  added.confirm = [gain = overrun ? "no thread passes the end" : "every element has a thread"](
                      const FixTrial &) { return std::optional<std::string>(gain); };
}

const Registered<Rewrite> kRewrite({"mend-tail", propose});

} // namespace
} // namespace lanelint::gpu
