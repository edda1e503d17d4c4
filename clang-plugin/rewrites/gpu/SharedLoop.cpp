#include "clang-plugin/rewrites/gpu/SharedLoop.h"

#include "clang-plugin/ast/Configuration.h"
#include "clang-plugin/ast/Effects.h"
#include "clang-plugin/ast/Matchers.h"

namespace lanelint::gpu {

using namespace clang;
using namespace ast;

namespace {

class Reader {
public:
  Reader(const CountedLoop &counted, const Kernel &kernel)
      : found{counted}, kernel_(kernel), scope_(kernel.variables()), loop_(*counted.loop) {}

  bool read(ArrayRef<Element> elements) {
    using namespace shapes;
    const Match test(binaryOperator(hasAnyOperatorName("<", "<="),
                                    hasLHS(theVariable(found.counted.counter)),
                                    hasRHS(someExpr("end"))),
                     bare(loop_.getCond()), scope_.ast);
    // In an unsigned test a negative start ends the loop at once, but a later lane's start might
    // not.
    const auto *comparison = dyn_cast<BinaryOperator>(bare(loop_.getCond()));
    if (!test || !isFixed(test.get("end"), elements) ||
        (comparison->getLHS()->getType()->isUnsignedIntegerType() &&
         found.counted.counter->getType()->isSignedIntegerType() &&
         constantOf(found.counted.start, scope_.ast) < 0))
      return false;
    counter_ = kernel_.polynomialOf(scope_.usesIn(found.counted.counter, loop_.getCond()).front());
    std::set<const VarDecl *> seen;
    for (const DeclRefExpr *use : allOf<DeclRefExpr>(loop_.getBody()))
      if (const VarDecl *variable = variableOf(use);
          variable && variable->hasLocalStorage() && !scope_.isDeclaredIn(variable, &loop_) &&
          scope_.usageOf(use) >= Usage::Written && !variable->getType().isConstQualified() &&
          seen.insert(variable).second && !addResult(variable))
        return false;
    found.walksRow =
        llvm::any_of(elements, [&](const Element &each) { return stepOf(each, elements) == 1; });
    return llvm::all_of(elements,
                        [&](const Element &each) { return !each.writes || isOwn(each, elements); });
  }

  SharedLoop found;

private:
  /// Whether it has one value throughout the loop, but for the counter if `but` names that.
  bool isFixed(const Expr *expression, ArrayRef<Element> elements,
               const VarDecl *but = nullptr) const {
    const auto isStored = [&](const Element &read) {
      return scope_.isWithin(read.lvalue, expression) &&
             llvm::any_of(elements, [&](const Element &other) {
               return other.writes && other.array == read.array;
             });
    };
    return isRepeatable(expression, scope_) && llvm::none_of(elements, isStored) &&
           llvm::all_of(allOf<DeclRefExpr>(expression), [&](const DeclRefExpr *use) {
             const VarDecl *variable = variableOf(use);
             if (variable && scope_.isDeclaredIn(variable, loop_.getBody()))
               return scope_.definitionOf(variable) && isFixed(variable->getInit(), elements, but);
             return !variable || variable == but || !scope_.isWrittenIn(variable, &loop_);
           });
  }

  /// By how many elements it moves in an iteration; 0 if that is not a known number.
  [[nodiscard]] std::int64_t stepOf(const Element &element, ArrayRef<Element> elements) const {
    const ArraySubscriptExpr *subscript = element.subscript;
    if (!subscript || !isFixed(subscript->getIdx(), elements, found.counted.counter))
      return 0;
    const Expr *base = subscript->getBase();
    while (const auto *row = dyn_cast<ArraySubscriptExpr>(bare(base))) {
      if (!isFixed(row->getIdx(), elements))
        return 0;
      base = row->getBase();
    }
    const Polynomial index = kernel_.polynomialOf(subscript->getIdx());
    const Symbol counter = counter_.terms.begin()->first.front();
    const std::int64_t step = index.factor({counter});
    // The counter may also hide in a term that is no polynomial, such as a quotient.
    const bool isPlain =
        llvm::all_of(llvm::make_first_range((index - counter_ * step).terms),
                     [&](const Polynomial::Product &product) {
                       return llvm::all_of(product, [&](Symbol symbol) {
                         return symbol != counter && (!kernel_.meaningOf(symbol) ||
                                                      isFixed(kernel_.meaningOf(symbol), elements));
                       });
                     });
    return isPlain && isFixed(base, elements) ? step : 0;
  }

  /// Whether no other iteration sees what a store leaves, or it is a sum that can be kept aside.
  bool isOwn(const Element &store, ArrayRef<Element> elements) {
    std::vector<Element> same;
    llvm::copy_if(elements, std::back_inserter(same),
                  [&](const Element &other) { return other.array == store.array; });
    if (llvm::all_of(same, std::mem_fn(&Element::isAtomic)))
      return true;
    const auto isAlike = [&](const Element &other) {
      return other.subscript && !other.isAtomic &&
             isSame(*other.subscript->getBase(), *store.subscript->getBase(), scope_) &&
             kernel_.polynomialOf(other.subscript->getIdx()) ==
                 kernel_.polynomialOf(store.subscript->getIdx());
    };
    if (!store.subscript || !llvm::all_of(same, isAlike))
      return false;
    if (stepOf(store, elements) != 0)
      return true;
    std::vector<const Expr *> uses;
    llvm::transform(same, std::back_inserter(uses), std::mem_fn(&Element::lvalue));
    const bool isUnconditional =
        scope_.writerOf(store.lvalue) &&
        llvm::is_contained(statementsOf(loop_.getBody()), scope_.writerOf(store.lvalue));
    if (!isFixed(store.subscript->getBase(), elements) ||
        !isFixed(store.subscript->getIdx(), elements) || !isUnconditional || !areTermsOfSum(uses) ||
        llvm::any_of(allOf<DeclRefExpr>(store.lvalue), [&](const DeclRefExpr *use) {
          return scope_.isDeclaredIn(variableOf(use), &loop_);
        }))
      return false;
    if (llvm::none_of(found.storedSums, [&](const SharedLoop::StoredSum &known) {
          return known.array == store.array;
        }))
      found.storedSums.push_back({store.lvalue, store.array, uses});
    return true;
  }

  /// Whether each use is the target of `+=` or `-=`, or one of the two in `x = x + ...`.
  [[nodiscard]] bool areTermsOfSum(ArrayRef<const Expr *> uses) const {
    size_t expected = 0;
    for (const Expr *use : uses)
      if (const Expr *writer = scope_.writerOf(use)) {
        const auto update = updateOf(writer, scope_);
        // An integer would be rounded after each term.
        if (!update || update->operation == BO_Mul || !standsAlone(writer, scope_) ||
            !canShuffle(use->getType(), scope_.ast) ||
            (update->amount && use->getType()->isIntegerType() &&
             !bare(update->amount)->getType()->isIntegerType()))
          return false;
        expected += assignmentOf(writer) ? 2 : 1;
      }
    return expected == uses.size();
  }

  static bool keepsType(const CallExpr &extreme, const VarDecl *variable) {
    return isInLibrary(*calleeOf(&extreme)) &&
           llvm::all_of(extreme.arguments(), [&](const Expr *argument) {
             return ASTContext::hasSameUnqualifiedType(argument->getType(), variable->getType());
           });
  }

  bool addResult(const VarDecl *variable) {
    const std::vector<const Expr *> uses = scope_.usesIn(variable, &loop_);
    if (areTermsOfSum(uses)) {
      found.results.push_back({variable, ""});
      return true;
    }
    using namespace shapes;
    const StatementMatcher own = theVariable(variable);
    const StatementMatcher takes = soleStatement(operation("=", own, someExpr("value")));
    const auto keeps = [&](StringRef beats, StringRef loses, StringRef function) {
      return stmt(anyOf(ifStmt(plainIf(), unless(hasElse(anything())), hasThen(takes),
                               hasCondition(anyOf(operation(beats, someExpr("tested"), own),
                                                  operation(loses, own, someExpr("tested"))))),
                        operation("=", own,
                                  bared(callExpr(callee(functionDecl(matchesName(function))),
                                                 argumentCountIs(2), hasAnyArgument(own))))));
    };
    for (const auto &[shape, name] : {std::pair(keeps(">", "<", "::f?maxf?$"), "max"),
                                      std::pair(keeps("<", ">", "::f?minf?$"), "min")})
      for (const Stmt *step : statementsOf(loop_.getBody()))
        if (const Match kept(shape, step, scope_.ast);
            kept && uses.size() == 2 && canShuffle(variable->getType(), scope_.ast) &&
            (kept.get("value")
                 ? isSame(*kept.get("value"), *kept.get("tested"), scope_) &&
                       isRepeatable(kept.get("value"), scope_) &&
                       haveSameType(*bare(kept.get("value")), *uses.front(), scope_)
                 : keepsType(*cast<CallExpr>(bare(assignmentOf(step)->getRHS())), variable))) {
          found.results.push_back({variable, name});
          return true;
        }
    return false;
  }

  const Kernel &kernel_;
  const Variables &scope_;
  const ForStmt &loop_;
  Polynomial counter_;
};

} // namespace

std::optional<SharedLoop> asSharedLoop(const Stmt &loop, const Kernel &kernel) {
  const Variables &scope = kernel.variables();
  const std::optional<CountedLoop> counted = asCounted(&loop, scope);
  const auto elements = elementsIn(&loop, scope);
  if (!counted || !elements || counted->falls || !counted->start ||
      (counted->step &&
       !(isa<IntegerLiteral>(bare(counted->step)) && constantOf(counted->step, scope.ast) == 1)) ||
      scope.ast.getIntWidth(counted->counter->getType()) < scope.ast.getIntWidth(scope.ast.IntTy) ||
      !scope.isDeadAfter(counted->counter, &loop) || !isRepeatable(counted->start, scope) ||
      anyWithin(counted->loop->getBody(),
                [](const Stmt &part) { return isLoop(part) || isa<BreakStmt, ReturnStmt>(part); }))
    return std::nullopt;
  Reader reader(*counted, kernel);
  return reader.read(*elements) ? std::optional(reader.found) : std::nullopt;
}

} // namespace lanelint::gpu
