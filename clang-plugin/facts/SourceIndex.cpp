#include "clang-plugin/facts/SourceIndex.h"

#include "clang-plugin/ast/CallGraph.h"
#include "clang-plugin/ast/Matchers.h"
#include "clang-plugin/facts/AccessSites.h"
#include "clang-plugin/facts/Promotions.h"
#include "core/Text.h"
#include "passes/Thresholds.h"

#include <clang/AST/Attr.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>
#include <clang/AST/StmtOpenMP.h>
#include <clang/Lex/Lexer.h>
#include <llvm/Support/SaveAndRestore.h>

namespace lanelint {

using namespace clang;
using ast::Match;

namespace {

/// Binds the variable that a `for` loop steps to "counter", and an assigning step to "assigns".
Match stepOf(const ForStmt &loop, const ASTContext &ast) {
  using namespace ast::shapes;
  static const StatementMatcher kCounter =
      expr(optionally(ignoringParens(declRefExpr(to(valueDecl().bind("counter"))))));
  static const StatementMatcher kStep = anyOf(
      unaryOperator(hasUnaryOperand(expr(kCounter))),
      binaryOperator(hasLHS(expr(kCounter)),
                     optionally(hasRHS(ignoringParenCasts(integerLiteral(equals(1)).bind("one")))))
          .bind("assigns"));
  const Expr *step = loop.getInc();
  while (const auto *comma = step ? dyn_cast<BinaryOperator>(step->IgnoreParens()) : nullptr) {
    if (!comma->isCommaOp())
      break;
    step = comma->getLHS();
  }
  return {kStep, step, ast};
}

/// Whether a loop steps some variable by more than one.
bool takesLongSteps(const Stmt &loop, const ASTContext &ast) {
  if (const auto *counted = dyn_cast<ForStmt>(&loop)) {
    const Match step = stepOf(*counted, ast);
    return step.get("assigns") && !step.get("one");
  }
  using namespace ast::shapes;
  static const StatementMatcher kLongStep = binaryOperator(
      hasAnyOperatorName("+=", "-="),
      hasRHS(ignoringParenCasts(integerLiteral(unless(anyOf(equals(0), equals(1)))))));
  return isa<WhileStmt, DoStmt>(loop) && anyWithin(&loop, [&](const Stmt &part) {
           return isa<CompoundAssignOperator>(part) && Match(kLongStep, &part, ast);
         });
}

/// Whether a loop goes on from a variable's value, where a fresh one would start from a number.
bool resumes(const Stmt &loop, const ASTContext &ast) {
  const auto *counted = dyn_cast<ForStmt>(&loop);
  if (!counted || !counted->getInit())
    return isa<ForStmt, WhileStmt>(loop);
  return llvm::any_of(ast::allOf<DeclRefExpr>(counted->getInit()), [&](const DeclRefExpr *use) {
    return use->getDecl() != stepOf(*counted, ast).get<ValueDecl>("counter");
  });
}

/// Whether a loop counts up to a small constant from one that is not negative.
bool isTiny(const Stmt &loop, const ASTContext &ast) {
  using namespace ast::shapes;
  static const StatementMatcher kCounts =
      forStmt(hasLoopInit(declStmt()),
              hasCondition(operation("<", someVariable("counter"), someExpr("end"))));
  const Match counts(kCounts, &loop, ast);
  const auto *counter = counts.get<VarDecl>("counter");
  const auto isSmall = [&](const Expr *number) {
    const auto value = number && !number->isInstantiationDependent() && !number->containsErrors()
                           ? number->getIntegerConstantExpr(ast)
                           : std::nullopt;
    return value && *value >= 0 && *value <= kTinyTripCount;
  };
  return counter && counter == stepOf(cast<ForStmt>(loop), ast).get<VarDecl>("counter") &&
         isSmall(counter->getInit()) && isSmall(counts.get("end"));
}

class Indexer {
public:
  Indexer(ASTContext &ast, SourceIndex &index)
      : ast_(ast), locate_(ast.getSourceManager()), index_(index), facts_(index.facts) {}

  void indexFunction(const FunctionDecl &function) {
    function_ = &function;
    const SourceSpan body = locate_.span(function.getBody()->getSourceRange());
    functionLines_ = std::max(body.end.line, body.begin.line) - body.begin.line + 1;
    walk(function.getBody(), false);
    if (isDeviceSide(ast_.getLangOpts()) && !function.isDependentContext())
      notePromotions(function, locate_, facts_);
  }

private:
  /// `afterLongSteps` says that the statement before this one held a loop with long steps.
  void walk(const Stmt *statement, bool afterLongSteps) {
    if (!statement)
      return;
    // A lambda's body is indexed as a function of its own.
    if (isa<LambdaExpr>(statement))
      return;
    noteControl(*statement, afterLongSteps);
    const auto *counted = dyn_cast<ForStmt>(statement);
    const llvm::SaveAndRestore remainder(
        inRemainder_, inRemainder_ || (afterLongSteps && counted && !counted->getInit()));
    noteAssignment(*statement);
    if (const auto *directive = dyn_cast<OMPExecutableDirective>(statement))
      noteDirective(*directive);
    if (const auto *call = dyn_cast<CallExpr>(statement))
      noteCall(*call);
    if (const auto *expression = dyn_cast<Expr>(statement))
      noteAccesses(*expression, ast_, locate_, facts_);
    const bool isList = isa<CompoundStmt>(statement);
    bool pending =
        afterLongSteps &&
        isa<CompoundStmt, IfStmt, AttributedStmt, OMPExecutableDirective, CapturedStmt>(statement);
    for (const Stmt *child : partsOf(*statement)) {
      walk(child, pending);
      pending = pending || (isList && anyWithin(child, [&](const Stmt &part) {
                              return takesLongSteps(part, ast_);
                            }));
    }
  }

  void noteDirective(const OMPExecutableDirective &directive) {
    OpenMpDirective noted{locate_.span(directive.getSourceRange())};
    if (const auto *shared = dyn_cast<OMPLoopBasedDirective>(&directive))
      OMPLoopBasedDirective::doForAllLoops(
          directive.getRawStmt(), /*TryImperfectlyNestedLoops=*/true, shared->getLoopsNumber(),
          [&](unsigned, const Stmt *loop) {
            if (noted.loop)
              collapsed_.insert(noted.loop);
            noted.loop = locate_(loop->getBeginLoc());
            return false;
          });
    if (facts_.directives.try_emplace(noted.span.begin, noted).second &&
        directive.hasAssociatedStmt())
      index_.openMpRegions.push_back(locate_.span(fullRangeOf(directive)));
  }

  void noteControl(const Stmt &statement, bool afterLongSteps) {
    Statement noted{.kind = Statement::Kind::Loop, .whole = locate_.span(fullRangeOf(statement))};
    const Expr *condition = nullptr;
    SourceRange head(statement.getBeginLoc());
    if (const auto *branch = dyn_cast<IfStmt>(&statement)) {
      noted.kind = Statement::Kind::If;
      condition = branch->getCond();
      head.setEnd(branch->getRParenLoc());
    } else if (const auto *choice = dyn_cast<SwitchStmt>(&statement)) {
      noted.kind = Statement::Kind::Switch;
      condition = choice->getCond();
      head.setEnd(choice->getRParenLoc());
    } else if (const auto *ternary = dyn_cast<ConditionalOperator>(&statement)) {
      noted.kind = Statement::Kind::If;
      condition = ternary->getCond();
      head.setEnd(ternary->getQuestionLoc());
    } else if (const auto *counted = dyn_cast<ForStmt>(&statement)) {
      condition = counted->getCond();
      head.setEnd(counted->getRParenLoc());
      if (const auto *counter = stepOf(*counted, ast_).get<ValueDecl>("counter"))
        noted.counter = counter->getNameAsString();
    } else if (const auto *ranged = dyn_cast<CXXForRangeStmt>(&statement)) {
      head.setEnd(ranged->getRParenLoc());
    } else if (const auto *plain = dyn_cast<WhileStmt>(&statement)) {
      condition = plain->getCond();
      head.setEnd(plain->getRParenLoc());
    } else if (const auto *tested = dyn_cast<DoStmt>(&statement); tested && isLoop(statement)) {
      condition = tested->getCond();
      head = {tested->getWhileLoc(), tested->getRParenLoc()};
    } else {
      return;
    }
    noted.where = locate_(statement.getBeginLoc());
    noted.head = locate_.span(head);
    if (noted.head.end.line == noted.where.line && noted.head.end.column >= noted.where.column)
      noted.length = noted.head.end.column - noted.where.column + 1;
    noted.condition = condition ? spelling(*condition->IgnoreParens(), ast_) : "";
    const FunctionDecl *pattern = function_->getTemplateInstantiationPattern();
    noted.function = displayName(pattern ? *pattern : *function_);
    noted.uninstantiated = function_->isDependentContext();
    noted.onDevice = isDeviceOnly(*function_);
    if (noted.kind == Statement::Kind::Loop) {
      noted.containsLoop =
          llvm::any_of(statement.children(), [](const Stmt *c) { return anyWithin(c, isLoop); });
      noted.isRemainder = inRemainder_ || (afterLongSteps && resumes(statement, ast_));
      noted.isIncidental =
          functionLines_ >= kLongFunction &&
          functionLines_ > kIncidentalShare * (noted.whole.end.line - noted.where.line + 1);
      noted.notACandidate = collapsed_.contains(noted.where)
                                ? "OpenMP collapses it with the loop inside it"
                                : whyNotACandidate(statement);
      noted.indexes = isArrayLoop(statement);
      const bool matters = !noted.onDevice && !noted.uninstantiated && noted.notACandidate.empty();
      index_.hasHostArrayLoops |= matters && noted.indexes;
      if (matters)
        index_.hostLoops.push_back(noted.whole);
    }
    const auto [entry, added] = facts_.statements.try_emplace(noted.where, noted);
    // All that a macro expands to has one place, where a loop matters most.
    if (noted.kind == Statement::Kind::Loop && entry->second.kind != Statement::Kind::Loop)
      entry->second = noted;
    if (noted.kind == Statement::Kind::Loop && statement.getBeginLoc().isMacroID())
      entry->second.isSeveralLoops |=
          firstLoops_.try_emplace(noted.where, statement.getBeginLoc()).first->second !=
          statement.getBeginLoc();
    entry->second.uninstantiated &= noted.uninstantiated;
    entry->second.indexes |= noted.indexes;
    if (noted.kind == Statement::Kind::Loop && noted.notACandidate.empty() && !noted.uninstantiated)
      entry->second.notACandidate = {};
  }

  [[nodiscard]] Reason whyNotACandidate(const Stmt &loop) const {
    if (isTiny(loop, ast_))
      return text("it runs at most {0} times", kTinyTripCount);
    const bool mayWork =
        isArrayLoop(loop) || anyWithin(&loop, [](const Stmt &part) {
          const auto *value = dyn_cast<Expr>(&part);
          return isa<CallExpr, MemberExpr>(part) ||
                 (value && !value->getType().isNull() && !value->getType()->isIntegerType() &&
                  !value->getType()->isVoidType());
        });
    return mayWork ? Reason() : Reason::NoArrayWalk;
  }

  static bool isArrayLoop(const Stmt &loop) {
    return isa<CXXForRangeStmt>(loop) || anyWithin(&loop, [](const Stmt &part) {
             const auto *call = dyn_cast<CXXOperatorCallExpr>(&part);
             const auto *unary = dyn_cast<UnaryOperator>(&part);
             return isa<ArraySubscriptExpr>(part) || (unary && unary->getOpcode() == UO_Deref) ||
                    (call &&
                     llvm::is_contained({OO_Subscript, OO_Call, OO_Star}, call->getOperator()));
           });
  }

  void noteAssignment(const Stmt &statement) {
    const auto note = [&](SourceRange range, std::string target) {
      const SourceSpan where = locate_.span(range);
      if (!facts_.assignments.contains(where.begin))
        facts_.assignments.emplace(where.begin, Assignment{where, std::move(target)});
    };
    if (const auto *binary = dyn_cast<BinaryOperator>(&statement);
        binary && binary->isAssignmentOp())
      note(binary->getSourceRange(), spelling(*binary->getLHS(), ast_));
    if (const auto *unary = dyn_cast<UnaryOperator>(&statement);
        unary && unary->isIncrementDecrementOp())
      note(unary->getSourceRange(), spelling(*unary->getSubExpr(), ast_));
    if (const auto *declarations = dyn_cast<DeclStmt>(&statement))
      for (const Decl *declaration : declarations->decls())
        if (const auto *variable = dyn_cast<VarDecl>(declaration);
            variable && variable->hasInit() && !variable->isImplicit())
          note(variable->getSourceRange(), variable->getNameAsString());
  }

  void noteCall(const CallExpr &call) {
    if (call.isInstantiationDependent())
      return;
    const FunctionDecl *callee = call.getDirectCallee();
    CallSite site{.inSystemHeader = callee && ast_.getSourceManager().isInSystemHeader(
                                                  callee->getFirstDecl()->getLocation()),
                  .isFree =
                      callee && !isa<CXXMethodDecl>(callee) && !isa<CXXOperatorCallExpr>(call)};
    site.isVirtual =
        isa_and_nonnull<CXXMethodDecl>(callee) && cast<CXXMethodDecl>(callee)->isVirtual();
    if (const auto *member = dyn_cast<CXXMemberCallExpr>(&call))
      site.object = spelling(*member->getImplicitObjectArgument(), ast_);
    if (isa<CXXOperatorCallExpr>(call) && call.getNumArgs() > 0)
      site.object = spelling(*call.getArg(0), ast_);
    const auto *applied = dyn_cast<CXXOperatorCallExpr>(&call);
    if (applied && callee)
      site.callee = applied->getOperator() == OO_Call ? site.object : callee->getNameAsString();
    else
      site.callee = spelling(*call.getCallee()->IgnoreParenImpCasts(), ast_);
    if (site.isFree && callee->isInStdNamespace() && call.getNumArgs() > 2 &&
        !isDeviceOnly(*function_))
      index_.hostLoops.push_back(locate_.span(call.getSourceRange()));
    // Of `a[i][j]`, which has one place, the outer call is met first and says most.
    facts_.calls.try_emplace(locate_(call.getExprLoc()), std::move(site));
  }

  ASTContext &ast_;
  Locator locate_;
  SourceIndex &index_;
  SourceFacts &facts_;
  const FunctionDecl *function_ = nullptr;
  unsigned functionLines_ = 0;
  bool inRemainder_ = false;
  std::set<Location> collapsed_;
  /// Of the loops that a macro makes at a place.
  std::map<Location, SourceLocation> firstLoops_;
};

} // namespace

SourceIndex indexSource(ASTContext &ast, const ast::CallGraph &calls) {
  SourceIndex index;
  Indexer indexer(ast, index);

  bool hasMain = false;
  bool hasKernels = false;
  for (const FunctionDecl *function : calls.functions()) {
    indexer.indexFunction(*function);
    hasMain |= function->isMain();
    hasKernels |= function->hasAttr<CUDAGlobalAttr>();
  }
  index.isGpuProgram = hasMain && hasKernels;
  return index;
}

} // namespace lanelint
