// Stops a vector loop at its last whole step, and has a tail take up from there.
#include "clang-plugin/ast/Effects.h"
#include "clang-plugin/ast/Matchers.h"
#include "clang-plugin/ast/Pragmas.h"
#include "clang-plugin/rewrites/vectors/TailBody.h"
#include "core/Text.h"
#include "passes/cpu/hazards/Faults.h"

namespace lanelint {

using namespace clang;
using namespace ast;

namespace {

constexpr const char *kTitle =
    "stop at the last whole vector, and finish the rest on padded copies";

/// Takes roundings, and the constants that come with a step, off the loop's bound, which leaves the
/// size. Any other constant is meant, as in a stencil that stops at `n - 1`.
const Expr *sizeIn(const Expr *side, std::int64_t step, const RewriteContext &context) {
  using namespace shapes;
  const Expr *node = bare(side);
  if (const Expr *value = context.resolved(node); value != node) {
    // `last = n - 1` may be meant as it stands, but a rounded size is not the whole.
    static const StatementMatcher kRounds =
        bared(binaryOperator(anyOf(hasAnyOperatorName("&", "*"), hasRHS(bared(binaryOperator())))));
    return Match(kRounds, value, context.ast) ? sizeIn(value, step, context) : node;
  }
  static const StatementMatcher kAdjusted =
      anyOf(operation("*", operation("/", bared(someExpr("whole")), someExpr("divisor")),
                      someExpr("factor")),
            operation("-", bared(someExpr("whole")), operation("%", expr(), expr())),
            binaryOperator(hasAnyOperatorName("+", "-", "&"), hasLHS(someExpr("rest")),
                           hasRHS(someExpr("factor"))));
  const Match found(kAdjusted, node, context.ast);
  const auto factor = constantOf(found.get("factor"), context.ast);
  if (!found || (found.get("factor") && !factor) ||
      (found.get("divisor") && constantOf(found.get("divisor"), context.ast) != factor))
    return node;
  if (found.get("rest") && cast<BinaryOperator>(node)->isAdditiveOp() && factor != step &&
      factor != step - 1)
    return node;
  return found.get("rest") ? sizeIn(found.get("rest"), step, context) : found.get("whole");
}

class Mender {
public:
  Mender(const Placed &loop, const TextRange &range, bool hasTail, const RewriteContext &context)
      : placed_(loop), range_(range), hasTail_(hasTail), context_(context), source_(context.source),
        scope_(context.variablesOf(*loop.function)), indent_(source_.indentStep(range)) {}

  std::vector<Fix> mendCounted(const CountedLoop &loop) {
    const auto *test = dyn_cast<BinaryOperator>(bare(loop.loop->getCond()));
    const auto step = constantOf(loop.step, context_.ast);
    const auto condition = source_.rangeOf(loop.loop->getCond()->getSourceRange());
    if (!test || !step || !condition ||
        !llvm::is_contained({BO_LT, BO_LE, BO_NE}, test->getOpcode()))
      return {};
    using namespace shapes;
    const StatementMatcher counter = theVariable(loop.counter);
    const bool looksAhead =
        static_cast<bool>(Match(commuted("+", counter, anyOf(constant(*step), constant(*step - 1))),
                                test->getLHS(), context_.ast));
    if (!looksAhead && !Match(counter, test->getLHS(), context_.ast))
      return {};
    // `i <= n - 1` is `i < n`.
    const Match last(operation("<=", counter, operation("-", someExpr("size"), constant(1))), test,
                     context_.ast);
    // A loop that leaves out its last whole vector may mean to.
    const auto sparesLast = anyOf(operation("<", counter, operation("-", expr(), constant(*step))),
                                  operation("<", commuted("+", counter, constant(*step)), expr()));
    if (Match(sparesLast, test, context_.ast))
      return {};
    const Expr *bound = last ? last.get("size") : bare(test->getRHS());
    if (!last && !looksAhead)
      bound = sizeIn(bound, *step, context_);
    // Such a bound leaves room for a step and for something else.
    const Match margin(operation("-", expr(), someExpr("room")), bound, context_.ast);
    if (!looksAhead && margin &&
        (test->getOpcode() == BO_LE ||
         constantOf(margin.get("room"), context_.ast).value_or(0) > *step))
      return {};
    const std::string size = operandText(*bound, source_);
    const std::string width = operandText(*loop.step, source_);
    if (size.empty() || width.empty() || !isRepeatable(bound, scope_) ||
        llvm::any_of(allOf<DeclRefExpr>(bound), [&](const DeclRefExpr *use) {
          return variableOf(use) && context_.mayChange(loop.loop, variableOf(use));
        }))
      return {};
    std::vector<Edit> stop;
    if (const std::string whole = text("{0} + {1} <= {2}", loop.counter->getName(), width, size);
        whole != source_.text(*condition) && !isRounded(test->getRHS(), bound))
      stop.push_back(condition->replacedBy(whole));
    const Expr *start = loop.start ? loop.start : loop.counter->getInit();
    const bool fromZero = constantOf(start, context_.ast) == 0;
    const bool outlives = !isa_and_nonnull<DeclStmt>(loop.loop->getInit());
    if (!outlives && !fromZero)
      return {};
    const std::string resume = loop.counter->getNameAsString();
    if (!outlives)
      return finishRemainder({loop.loop->getBody(), loop.counter, {}, *step}, stop, size, width);
    const std::string rest = freshName("rest", scope_);
    return finish(
        stop, resume, text("{0} < {1}", resume, size), text("{0} - {1}", size, resume), rest,
        tailBody({loop.loop->getBody(), loop.counter, {}, *step}, resume, rest, indent_, scope_));
  }

  /// `for (b = 0; b < n / 8; ++b)`, or with that quotient rounded up.
  std::vector<Fix> mendSteps(const CountedLoop &loop) {
    const auto *test = dyn_cast<BinaryOperator>(bare(loop.loop->getCond()));
    if (!test || test->getOpcode() != BO_LT || variableOf(test->getLHS()) != loop.counter ||
        constantOf(loop.start, context_.ast) != 0)
      return {};
    const auto *quotient = dyn_cast<BinaryOperator>(bare(context_.resolved(test->getRHS())));
    const auto step = quotient && quotient->getOpcode() == BO_Div
                          ? constantOf(quotient->getRHS(), context_.ast)
                          : std::nullopt;
    const auto limit = source_.rangeOf(test->getRHS()->getSourceRange());
    if (!step || !limit)
      return {};
    const Expr *bound = sizeIn(quotient->getLHS(), *step, context_);
    const std::string size = operandText(*bound, source_);
    const std::string width = operandText(*quotient->getRHS(), source_);
    if (size.empty() || width.empty() || !variableOf(bound) ||
        context_.mayChange(placed_.function->getBody(), variableOf(bound)))
      return {};
    std::vector<Edit> stop;
    if (bound != bare(quotient->getLHS()))
      stop.push_back(limit->replacedBy(text("{0} / {1}", size, width)));
    return finishRemainder({loop.loop->getBody(), loop.counter, {}, *step, true}, stop, size,
                           width);
  }

  /// `for (; n >= 8; n -= 8, a += 8)`, or the same as a `while` loop.
  std::vector<Fix> mendCountdown(const Expr *condition, const Stmt *body) {
    const auto *test = dyn_cast_or_null<BinaryOperator>(bare(condition));
    const VarDecl *left = test ? variableOf(test->getLHS()) : nullptr;
    const auto range = left ? source_.rangeOf(condition->getSourceRange()) : std::nullopt;
    VectorLoop loop{body};
    std::set<std::int64_t> steps;
    for (const auto *change : allOf<CompoundAssignOperator>(placed_.statement))
      if (const VarDecl *variable = variableOf(change->getLHS());
          variable && (variable == left || variable->getType()->isPointerType())) {
        loop.advanced.insert(variable);
        steps.insert(change->getOpcode() == (variable == left ? BO_SubAssign : BO_AddAssign)
                         ? constantOf(change->getRHS(), context_.ast).value_or(0)
                         : 0);
      }
    if (!range || steps.size() != 1 || *steps.begin() < 2 || !loop.advanced.contains(left))
      return {};
    loop.step = *steps.begin();
    std::vector<Edit> edits;
    if (test->getOpcode() != BO_GE || constantOf(test->getRHS(), context_.ast) != loop.step)
      edits.push_back(range->replacedBy(text("{0} >= {1}", left->getName(), loop.step)));
    const std::string rest = freshName("rest", scope_);
    return finish(edits, "", text("{0} > 0", left->getName()), left->getNameAsString(), rest,
                  tailBody(loop, "", rest, indent_, scope_));
  }

private:
  /// Whether the limit is a variable that holds the size rounded down, and so is right as it is.
  static bool isRounded(const Expr *limit, const Expr *size) {
    return variableOf(limit) && bare(limit) != size;
  }

  [[nodiscard]] std::vector<Fix> finishRemainder(const VectorLoop &loop,
                                                 const std::vector<Edit> &stop,
                                                 const std::string &size,
                                                 const std::string &width) const {
    const std::string rest = freshName("rest", scope_);
    const std::string remainder = text("{0} % {1}", size, width);
    return finish(stop, text("{0} - {1}", size, remainder), remainder + " > 0", remainder, rest,
                  tailBody(loop, text("{0} - {1}", size, rest), rest, indent_, scope_));
  }

  /// The fixes that use a tail which may be there, and then one that adds `body`.
  [[nodiscard]] std::vector<Fix> finish(const std::vector<Edit> &stop, const std::string &resume,
                                        const std::string &condition, const std::string &count,
                                        const std::string &rest, const std::string &body) const {
    std::vector<Fix> fixes = mendScalarTail(stop, resume);
    if (body.empty() || hasTail_)
      return fixes;
    fixes.push_back({kTitle, Safety::Unsafe, stop});
    fixes.back().edits.push_back(
        endOfLine(range_, source_)
            .after(onNewLines(text("if ({0}) {{\n{1}const int {2} = (int)({3});\n{4}}", condition,
                                   indent_, rest, count, body),
                              range_, source_)));
    return fixes;
  }

  /// Where there is a tail, either the vector loop goes too far or the tail starts in the wrong
  /// place.
  [[nodiscard]] std::vector<Fix> mendScalarTail(const std::vector<Edit> &stop,
                                                const std::string &resume) const {
    std::vector<Fix> fixes;
    const auto *around = cast<CompoundStmt>(placed_.parents.front());
    if (!stop.empty() && around->body_back() != placed_.statement)
      fixes.push_back({"stop at the last whole vector", Safety::Unsafe, stop});
    for (const Stmt *later : llvm::make_range(
             std::next(llvm::find(around->body(), placed_.statement)), around->body_end())) {
      const auto tail = context_.asRising(later, *placed_.function);
      const auto start = tail && tail->start && !tail->step
                             ? source_.rangeOf(tail->start->getSourceRange())
                             : std::nullopt;
      if (!tail || !start || resume.empty() || !hasTail_)
        continue;
      fixes.push_back({"let the tail start where the vectors end", Safety::Unsafe, stop});
      fixes.back().edits.push_back(start->replacedBy(resume));
    }
    return fixes;
  }

  const Placed &placed_;
  TextRange range_;
  bool hasTail_;
  const RewriteContext &context_;
  const SourceEditor &source_;
  const Variables &scope_;
  std::string indent_;
};

void propose(const Finding &finding, const RewriteContext &context,
             std::vector<Candidate> &candidates) {
  const auto *fault = std::any_cast<intrinsics::TailFault>(&finding.facts);
  const std::vector<Placed> loops = fault && fault->kind != intrinsics::TailFault::Kind::TooWide
                                        ? context.loopsAt(finding.where)
                                        : std::vector<Placed>();
  // Instantiations may differ in their widths.
  if (loops.size() != 1 || !isa<CompoundStmt>(loops.front().parents.front()))
    return;
  const Placed &loop = loops.front();
  const auto range = context.source.rangeOfStatement(*loop.statement);
  // A pragma may need the loop's test in the form that it has.
  if (!range ||
      !context.preprocessing.isSameInEveryBuild(loop.statement->getSourceRange(),
                                                loop.statement->getBeginLoc()) ||
      !isFreeOfPragmas(*loop.statement, context.variablesOf(*loop.function)))
    return;
  Mender mender(loop, *range, fault->hasTail, context);
  std::vector<Fix> fixes;
  if (const auto counted = context.asRising(loop.statement, *loop.function))
    fixes = counted->step ? mender.mendCounted(*counted) : mender.mendSteps(*counted);
  else if (const auto *open = dyn_cast<ForStmt>(loop.statement))
    fixes = mender.mendCountdown(open->getCond(), open->getBody());
  else if (const auto *repeated = dyn_cast<WhileStmt>(loop.statement))
    fixes = mender.mendCountdown(repeated->getCond(), repeated->getBody());
  for (Fix &fix : fixes) {
    Candidate &added = candidates.emplace_back(
        context.candidate(*loop.function->getBody(), *loop.function, std::move(fix)));
    added.confirm = [](const FixTrial &) {
      return std::optional<std::string>("every size is covered, and no further");
    };
  }
}

const Registered<Rewrite> kRewrite({"mend-vector-tail", propose});

} // namespace
} // namespace lanelint
