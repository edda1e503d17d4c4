// Suggests unrolling the loops over a thread's own array, or moving the array elsewhere.
#include "clang-plugin/ast/Matchers.h"
#include "clang-plugin/rewrites/gpu/Kernel.h"
#include "core/Text.h"
#include "passes/gpu/rules/RewriteFacts.h"

namespace lanelint::gpu {

using namespace clang;
using namespace ast;

namespace {

/// An array of one dimension that is only ever indexed.
struct OwnArray {
  const DeclStmt *declaration = nullptr;
  const VarDecl *variable = nullptr;
  const ConstantArrayType *type = nullptr;
  std::vector<const ArraySubscriptExpr *> uses;
};

std::optional<OwnArray> findArray(const Variables &scope, StringRef name) {
  using namespace shapes;
  const StatementMatcher declares =
      declStmt(hasSingleDecl(varDecl(hasName(name)).bind("array"))).bind("declaration");
  const Stmt *body = scope.function.getBody();
  for (const Match &found : Match::all(declares, body, scope.ast)) {
    const auto *variable = found.get<VarDecl>("array");
    OwnArray array{found.get<DeclStmt>("declaration"), variable,
                   scope.ast.getAsConstantArrayType(variable->getType())};
    if (!array.type || !array.type->getElementType()->isArithmeticType())
      continue;
    for (const ArraySubscriptExpr *use : allOf<ArraySubscriptExpr>(body))
      if (variableOf(use->getBase()) == variable)
        array.uses.push_back(use);
    if (scope.usesIn(variable, nullptr).size() == array.uses.size())
      return array;
  }
  return std::nullopt;
}

/// As it is written, so that a macro or a template's parameter stays.
std::string lengthText(const OwnArray &array, const SourceEditor &source) {
  const auto declared =
      array.variable->getTypeSourceInfo()->getTypeLoc().getAsAdjusted<ArrayTypeLoc>();
  const std::string written =
      declared && declared.getSizeExpr() ? operandText(*declared.getSizeExpr(), source) : "";
  return written.empty() ? std::to_string(array.type->getZExtSize()) : written;
}

/// Whether each iteration indexes the array by its counter, so that there are no more iterations
/// than elements.
bool alwaysIndexes(const CountedLoop &loop, const OwnArray &array) {
  bool found = false;
  bool skips = false;
  walk(loop.loop->getBody(), [&](const Stmt &part, ArrayRef<const Stmt *> parents) {
    const auto *use = dyn_cast<ArraySubscriptExpr>(&part);
    skips |= isa<ContinueStmt, GotoStmt>(part);
    found |= !skips && use && variableOf(use->getBase()) == array.variable &&
             variableOf(use->getIdx()) == loop.counter &&
             llvm::none_of(parents, [](const Stmt *parent) {
               const auto *binary = dyn_cast<BinaryOperator>(parent);
               return isa<IfStmt, SwitchStmt, AbstractConditionalOperator, LambdaExpr>(parent) ||
                      isLoop(*parent) || (binary && binary->isLogicalOp());
             });
    return true;
  });
  return found;
}

/// An `if` inside the loop would take over that `else`.
bool precedesElse(const ForStmt &loop, const FunctionDecl &function) {
  return llvm::any_of(allOf<IfStmt>(function.getBody()), [&](const IfStmt *choice) {
    return choice->getElse() && choice->getThen()->getEndLoc() == loop.getEndLoc();
  });
}

std::optional<Fix> unrolled(const OwnArray &array, const FunctionDecl &function,
                            const RewriteContext &context) {
  const SourceEditor &source = context.source;
  Fix fix{text("unroll the loops over all of '{0}'", array.variable->getName()), Safety::Manual};
  for (const ForStmt *each : allOf<ForStmt>(function.getBody())) {
    const auto loop = context.asRising(each, function);
    const auto *test = loop ? dyn_cast<BinaryOperator>(bare(each->getCond())) : nullptr;
    if (!test || constantOf(test->getRHS(), context.ast) ||
        llvm::none_of(array.uses,
                      [&](const auto *use) { return variableOf(use->getIdx()) == loop->counter; }))
      continue;
    const auto whole = source.rangeOf(each->getSourceRange());
    const auto condition = source.rangeOf(test->getSourceRange());
    const auto end = source.rangeOf(each->getRParenLoc());
    if (!whole || !condition || !end || loop->step || !constantOf(loop->start, context.ast) ||
        test->getOpcode() != BO_LT || !source.startsLine(*whole) ||
        variableOf(test->getLHS()) != loop->counter || !isa<DeclStmt>(each->getInit()) ||
        !alwaysIndexes(*loop, array) || precedesElse(*each, function))
      return std::nullopt;
    fix.edits.insert(
        fix.edits.end(),
        {whole->before("#pragma unroll" + source.newline(*whole) + source.indentOf(*whole)),
         condition->replacedBy(
             text("{0} < {1}", loop->counter->getName(), lengthText(array, source))),
         end->after(text(" if ({0})", source.text(*condition)))});
  }
  return fix.edits.empty() ? std::nullopt : std::optional(fix);
}

std::optional<Fix> inSharedMemory(const OwnArray &array, const FunctionDecl &function,
                                  const RewriteContext &context) {
  const std::set<Shape> blocks = blocksRunning(function, context);
  if (blocks.empty() || (blocks.size() > 1 && llvm::any_of(blocks, [](const Shape &shape) {
                           return volume(shape) != shape[0];
                         })))
    return std::nullopt;
  const Shape &block = *blocks.rbegin();
  const SourceEditor &source = context.source;
  const auto whole = source.rangeOf(array.declaration->getSourceRange());
  const auto *list = dyn_cast_or_null<InitListExpr>(array.variable->getInit());
  const bool zeroed = list && llvm::all_of(list->inits(), [&](const Expr *item) {
                        bool set = true;
                        return item->EvaluateAsBooleanCondition(set, context.ast) && !set;
                      });
  if (!whole || (array.variable->hasInit() && !zeroed) || block[2] != 1 ||
      context.ast.getTypeSize(array.type) / 8 * volume(block) > kSharedRoom)
    return std::nullopt;
  const StringRef name = array.variable->getName();
  const auto &thread = context.words.threadIndex;
  const std::string column =
      block[1] == 1 ? thread[0] : text("{0} * {1} + {2}", thread[1], block[0], thread[0]);
  std::string declared = text("{0} {1} {2}[{3}][{4}];", context.words.sharedKeyword,
                              typeText(array.type->getElementType(), function), name,
                              lengthText(array, source), volume(block));
  if (zeroed)
    declared += onNewLines(text("for (int {0} = 0; {0} < {1}; ++{0})\n{2}{3}[{0}][{4}] = 0;",
                                freshName("slot", context.variablesOf(function)),
                                lengthText(array, source), source.indentStep(*whole), name, column),
                           *whole, source);
  Fix fix{text("give each thread of the {0} block a column of '{1}' in {2}", shapeName(block), name,
               context.words.sharedMemory),
          Safety::Manual,
          {whole->replacedBy(declared)}};
  for (const ArraySubscriptExpr *use : array.uses) {
    const auto range = source.rangeOf(use->getSourceRange());
    if (!range)
      return std::nullopt;
    fix.edits.push_back(range->after(text("[{0}]", column)));
  }
  return fix;
}

std::optional<Fix> madeStatic(const OwnArray &array, const FunctionDecl & /*function*/,
                              const RewriteContext &context) {
  const auto whole = context.source.rangeOf(array.declaration->getSourceRange());
  const Expr *values = array.variable->getInit();
  if (!whole || !values || !values->isConstantInitializer(context.ast, /*ForRef=*/false))
    return std::nullopt;
  const bool isConst = array.type->getElementType().isConstQualified();
  return Fix{text("keep one copy of '{0}' for all threads", array.variable->getName()),
             Safety::Manual,
             {whole->before(isConst ? "static " : "static const ")}};
}

void propose(const Finding &finding, const RewriteContext &context,
             std::vector<Candidate> &candidates) {
  const auto *facts = std::any_cast<LocalArrayFacts>(&finding.facts);
  if (!facts || facts->name.empty())
    return;
  const auto functions = context.functionsAt(finding.where);
  for (const auto &[fits, make] : {std::pair{facts->isTable, &madeStatic},
                                   {facts->byCounters, &unrolled},
                                   {facts->fitsShared && !facts->blockVaries, &inSharedMemory}}) {
    if (!fits)
      continue;
    if (const auto fix = agreed(functions, [&](const FunctionDecl *each) {
          const auto array = findArray(context.variablesOf(*each), facts->name);
          return array ? make(*array, *each, context) : std::nullopt;
        }))
      candidates.push_back(clearing(finding, *fix, *functions.front()->getBody(),
                                    *functions.front(), context,
                                    text("it leaves {0}", context.words.localMemory)));
  }
}

const Registered<Rewrite> kRewrite({"leave-local-memory", propose});

} // namespace
} // namespace lanelint::gpu
