// Adds the guard that surplus threads need, or rounds up a grid that is cut short.
#include "clang-plugin/rewrites/gpu/Kernel.h"
#include "core/Text.h"
#include "passes/probe/Hazards.h"

#include <clang/AST/TypeLoc.h>

namespace lanelint::gpu {

using namespace clang;
using namespace syntax;

namespace {

/// Follows the variables and conversions behind one side of a launch's grid to its division.
const BinaryOperator *divisionIn(const Expr *side, unsigned axis, const Placed &launch) {
  const Expr *node = bare(side);
  if (const VarDecl *variable = variableOf(node))
    return variable->isLocalVarDecl() && variable->hasInit() &&
                   !mayChange(launch.function->getBody(), variable)
               ? divisionIn(variable->getInit(), axis, launch)
               : nullptr;
  if (const auto *made = dyn_cast<CXXConstructExpr>(node))
    return axis < made->getNumArgs() ? divisionIn(made->getArg(axis), 0, launch) : nullptr;
  if (const auto *converted = dyn_cast<ExplicitCastExpr>(node))
    return divisionIn(converted->getSubExpr(), axis, launch);
  if (const auto *call = dyn_cast<CallExpr>(node);
      call && call->getNumArgs() == 1 && call->getDirectCallee() &&
      call->getDirectCallee()->getNameAsString().starts_with("ceil"))
    return divisionIn(call->getArg(0), axis, launch);
  const auto *binary = dyn_cast<BinaryOperator>(node);
  return binary && binary->getOpcode() == BO_Div && binary->getType()->isIntegerType() ? binary
                                                                                       : nullptr;
}

/// The size that `(size + step - 1) / step` or `(size + 255) / 256` rounds up.
const Expr *roundedSize(const BinaryOperator *division) {
  const Expr *size = division ? bare(division->getLHS()) : nullptr;
  const auto *sum = dyn_cast_or_null<BinaryOperator>(size);
  if (sum && sum->getOpcode() == BO_Sub)
    sum = dyn_cast<BinaryOperator>(bare(sum->getLHS()));
  return sum && sum->getOpcode() == BO_Add ? bare(sum->getLHS()) : nullptr;
}

class MendTail : public Rewrite {
public:
  void propose(const Finding &finding, const RewriteContext &context,
               std::vector<Candidate> &candidates) const override {
    const auto kernel =
        finding.rule == "simt-missing-tail" ? Kernel::of(finding, context) : std::nullopt;
    if (!kernel)
      return;
    std::optional<Fix> fix;
    const auto *overrun = std::any_cast<Overrun>(&finding.facts);
    if (const auto *dropped = std::any_cast<DroppedTail>(&finding.facts);
        dropped && dropped->guarded)
      fix = roundUp(*dropped, finding, *kernel, context);
    else if (overrun)
      fix =
          overrun->tested ? tighten(*overrun, *kernel, context) : guard(*overrun, *kernel, context);
    if (!fix)
      return;
    Candidate &added = candidates.emplace_back(kernel->candidate(std::move(*fix)));
    added.confirm = [gain = overrun ? "no thread passes the end" : "every element has a thread"](
                        const FixTrial &) { return std::optional<std::string>(gain); };
  }

private:
  static std::optional<Fix> roundUp(const DroppedTail &dropped, const Finding &finding,
                                    const Kernel &kernel, const RewriteContext &context) {
    const SourceEditor &source = context.source;
    for (const Placed &launch : kernel.launches()) {
      const BinaryOperator *division = divisionIn(launchShape(launch, 0), dropped.axis, launch);
      const auto size =
          division ? source.rangeOf(division->getLHS()->getSourceRange()) : std::nullopt;
      const std::string step = division ? operandText(*division->getRHS(), source) : "";
      if (!size || step.empty() ||
          source.placeOf(launch.statement->getBeginLoc()) != finding.where ||
          !allOf<CallExpr>(division->getRHS()).empty())
        continue;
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

  /// `i <= n` and `i > n`.
  static std::optional<Fix> tighten(const Overrun &overrun, const Kernel &kernel,
                                    const RewriteContext &context) {
    const VarDecl *index = kernel.indexOn(static_cast<char>('x' + overrun.axis)).second;
    for (const BinaryOperator *test : allOf<BinaryOperator>(&kernel.body()))
      if (const auto sign = context.source.rangeOf(test->getOperatorLoc());
          sign && index && variableOf(test->getLHS()) == index &&
          isa_and_nonnull<ParmVarDecl>(variableOf(test->getRHS())) &&
          (test->getOpcode() == BO_LE || test->getOpcode() == BO_GT))
        return Fix{"keep out the thread at the end itself",
                   Safety::Unsafe,
                   {sign->replacedBy(test->getOpcode() == BO_LE ? "<" : ">=")}};
    return std::nullopt;
  }

  static std::optional<Fix> guard(const Overrun &overrun, const Kernel &kernel,
                                  const RewriteContext &context) {
    const SourceEditor &source = context.source;
    const FunctionDecl &function = kernel.function();
    const auto [declaration, index] = kernel.indexOn(static_cast<char>('x' + overrun.axis));
    const auto line = declaration ? source.rangeOfStatement(*declaration) : std::nullopt;
    const std::vector<Placed> launches = kernel.launches();
    // A thread that returns would be missed at a barrier.
    if (!line || launches.empty() || kernel.cooperates())
      return std::nullopt;
    Fix fix{"let the surplus threads return", Safety::Unsafe};
    const auto *launch = cast<CallExpr>(launches.front().statement);
    const Expr *size =
        roundedSize(divisionIn(launchShape(launches.front(), 0), overrun.axis, launches.front()));
    const std::string sizeText = size ? source.text(size->getSourceRange()) : "";
    std::string limit;
    for (const auto [parameter, argument] : llvm::zip(function.parameters(), launch->arguments()))
      if (parameter->getType()->isIntegerType() &&
          (size ? source.text(argument->getSourceRange()) == sizeText
                : parameter->getName() == overrun.size))
        limit = parameter->getName();
    if (limit.empty()) {
      const auto closing = source.rangeOf(function.getFunctionTypeLoc().getRParenLoc());
      const auto given = source.rangeOf(launch->getRParenLoc());
      if (!variableOf(size) || !closing || !given || launches.size() != 1 ||
          function.param_empty() || function.getPreviousDecl() ||
          mayChange(launches.front().function->getBody(), variableOf(size)))
        return std::nullopt;
      const bool taken =
          llvm::any_of(allOf<DeclRefExpr>(&kernel.body()), [&](const DeclRefExpr *use) {
            return use->getDecl()->getNameAsString() == sizeText;
          });
      limit = taken ? freshName(context, "count") : sizeText;
      fix.edits = {
          closing->before(text(", {0} {1}", typeText(size->getType(), context.ast), limit)),
          given->before(", " + sizeText)};
      fix.title = text("pass '{0}', and {1}", sizeText, fix.title);
    }
    fix.edits.push_back(
        endOfLine(*line, source)
            .after(onNewLines(text("if ({0} >= {1}) return;", index->getName(), limit), *line,
                              source)));
    return fix;
  }
};

const Rewrites::Add<MendTail> kRegistration("mend-tail", "");

} // namespace
} // namespace lanelint::gpu
