// Writes `std::accumulate` or `std::inner_product` as a loop, so that other rewrites can reach it.
#include "clang-plugin/ast/Effects.h"
#include "clang-plugin/ast/Matchers.h"
#include "clang-plugin/ast/Pragmas.h"
#include "clang-plugin/rewrites/Spelling.h"
#include "clang-plugin/rewrites/loops/LoopRewrite.h"

namespace lanelint::loops {

using namespace clang;

namespace {

/// The container whose `begin()` or `end()` an argument is.
const Expr *containerAt(const Expr *argument, ArrayRef<StringRef> methods) {
  const Expr *container = containerOf(*bare(argument), methods);
  return container && !container->getType()->isPointerType() ? bare(container) : nullptr;
}

/// What can be subscripted in the place of an iterator or a pointer; null if nothing can.
const Expr *arrayAt(const Expr *first, const Variables &scope) {
  const Expr *array = first->getType()->isPointerType() && !containerAt(first, {"begin", "cbegin"})
                          ? bare(first)
                          : containerAt(first, {"begin", "cbegin"});
  return isa_and_nonnull<DeclRefExpr, MemberExpr>(array) && isRepeatable(array, scope) &&
                 configurableTypesOf(array, scope).empty()
             ? array
             : nullptr;
}

/// The type and the end of the index that runs from `first` to `last`; empty if they are not known.
std::pair<std::string, std::string> indexFor(const Expr &array, const Expr *last,
                                             const Variables &scope) {
  const SourceEditor &source = scope.program.source;
  if (const Expr *container = containerAt(last, {"end", "cend"});
      container && isSame(*container, array, scope))
    return {"std::size_t", source.text(array.getSourceRange()) + ".size()"};
  const auto *sum = dyn_cast<BinaryOperator>(bare(last));
  if (!sum || sum->getOpcode() != BO_Add || !isSame(*sum->getLHS(), array, scope) ||
      !isRepeatable(sum->getRHS(), scope) ||
      scope.ast.isPromotableIntegerType(bare(sum->getRHS())->getType()))
    return {};
  return {writtenTypeOf(*bare(sum->getRHS()), scope), source.text(sum->getRHS()->getSourceRange())};
}

/// The statement of a block that evaluates the call once, with nothing else that has an effect
/// before it.
const Stmt *statementOf(const CallExpr &call, const Variables &scope) {
  const Stmt *part = &call;
  for (const Stmt *parent = scope.parentOf(part); parent;
       part = parent, parent = scope.parentOf(parent)) {
    if (isa<CompoundStmt>(parent))
      return part;
    const auto *binary = dyn_cast<BinaryOperator>(parent);
    const auto *declaration = dyn_cast<DeclStmt>(parent);
    const bool isEager = (binary && !binary->isLogicalOp() && !binary->isCommaOp()) ||
                         isa<CastExpr, ParenExpr, FullExpr, ReturnStmt>(parent) ||
                         (calleeOf(parent) && isInLibrary(*calleeOf(parent)) &&
                          cast<CallExpr>(parent)->getNumArgs() == 1) ||
                         (declaration && declaration->isSingleDecl() &&
                          cast<VarDecl>(declaration->getSingleDecl())->hasLocalStorage());
    if (!isEager || llvm::any_of(parent->children(), [&](const Stmt *other) {
          return other != part && !isRepeatable(dyn_cast<Expr>(other), scope);
        }))
      return nullptr;
  }
  return nullptr;
}

std::optional<Fix> writeOut(const CallExpr &call, const Stmt &statement, const Variables &scope) {
  const SourceEditor &source = scope.program.source;
  const bool multiplies = isNamed(calleeOf(&call), {"inner_product", "transform_reduce"});
  if (call.getNumArgs() != (multiplies ? 4 : 3) || !call.getType()->isRealFloatingType())
    return std::nullopt;
  const Expr *start = call.getArg(call.getNumArgs() - 1);
  const Expr *array = arrayAt(call.getArg(0), scope);
  const Expr *factor = multiplies ? arrayAt(call.getArg(2), scope) : array;
  const auto whole = source.rangeOfStatement(statement);
  const auto own = source.rangeOf(call.getSourceRange());
  if (!array || !factor || !whole || !own || !source.startsLine(*whole) || scope.jumps ||
      !isRepeatable(start, scope) ||
      !scope.program.preprocessing.isMovable(statement.getSourceRange()) ||
      !isFreeOfPragmas(statement, scope) || source.text(*own).contains('/'))
    return std::nullopt;
  const auto [type, end] = indexFor(*array, call.getArg(1), scope);
  if (type.empty() || !ASTContext::hasSameUnqualifiedType(bare(start)->getType(), call.getType()))
    return std::nullopt;
  const std::string sum = freshName("sum", scope);
  const std::string index = freshName("i", scope);
  const auto element = [&](const Expr *of) {
    return text("{0}[{1}]", source.text(of->getSourceRange()), index);
  };
  const std::string loop =
      text("auto {0} = {1};\nfor ({2} {3} = 0; {3} < {4}; ++{3})\n{5}{0} += {6};\n", sum,
           source.text(start->getSourceRange()), type, index, end, source.indentStep(*whole),
           multiplies ? element(array) + " * " + element(factor) : element(array));
  const std::string rest = source.text({whole->file, whole->begin, own->begin}).str() + sum +
                           source.text({whole->file, own->end, whole->end}).str();
  return Fix{.safety = Safety::Unsafe,
             .edits = {whole->replacedBy(StringRef(onNewLines(loop, *whole, source)).ltrim().str() +
                                         source.newline(*whole) + source.indentOf(*whole) + rest)}};
}

void propose(const Finding &finding, const RewriteContext &context,
             std::vector<Candidate> &candidates) {
  if (finding.rule != kSimdReduction)
    return;
  using namespace shapes;
  static const StatementMatcher kSum =
      callExpr(callee(functionDecl(hasAnyName("::std::accumulate", "::std::inner_product",
                                              "::std::reduce", "::std::transform_reduce"))))
          .bind("call");
  std::optional<Candidate> found;
  const auto fix =
      agreed(context.expressionsAt(finding.where), [&](const Placed &placed) -> std::optional<Fix> {
        const Variables &scope = context.variablesOf(*placed.function);
        const std::vector<Match> sums = Match::all(kSum, placed.statement, context.ast);
        const auto *call = sums.size() == 1 ? sums.front().get<CallExpr>("call") : nullptr;
        const Stmt *statement = call ? statementOf(*call, scope) : nullptr;
        if (!statement || hasUnseenInstances(scope.function, context))
          return std::nullopt;
        found = context.candidate(*statement, scope.function, {});
        return writeOut(*call, *statement, scope);
      });
  if (!fix)
    return;
  found->fix = *fix;
  found->step = {
      .action = "write the sum as a loop", .changes = {kChangesRounding.str()}, .prepares = true};
  found->fix.title = found->step->title();
  found->confirm = vectorizesMore(found->region);
  found->promotes = true;
  candidates.push_back(std::move(*found));
}

const Registered<Rewrite> kRewrite({"write-out", propose, Copied});

} // namespace
} // namespace lanelint::loops
