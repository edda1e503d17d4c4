// Suggests two buffers in shared memory, one filled asynchronously while the other is used.
#include "clang-plugin/rewrites/gpu/Kernel.h"
#include "core/Paths.h"
#include "core/Text.h"
#include "passes/gpu/rules/RewriteFacts.h"

#include <clang/AST/Attr.h>

namespace lanelint::gpu {

using namespace clang;
using namespace ast;

namespace {

const VarDecl *sharedArrayOf(const Expr *element) {
  while (const auto *subscript = dyn_cast<ArraySubscriptExpr>(bare(element)))
    element = subscript->getBase();
  const VarDecl *array = variableOf(element);
  return array && array->hasAttr<CUDASharedAttr>() && array->getType()->isConstantArrayType()
             ? array
             : nullptr;
}

/// Whether a statement may write what a pointer points to, by its name or by one that a launch
/// gives the same allocation.
bool mayWriteThrough(const Stmt *statement, const VarDecl &pointer, const Overlaps &overlaps,
                     const Variables &scope) {
  const auto *own = dyn_cast<ParmVarDecl>(&pointer);
  return llvm::any_of(allOf<DeclRefExpr>(statement), [&](const DeclRefExpr *use) {
    const VarDecl *named = variableOf(use);
    const auto *other = dyn_cast_or_null<ParmVarDecl>(named);
    if (!named || !named->getType()->isPointerType() ||
        named->getType()->getPointeeType().isConstQualified() ||
        (named != &pointer &&
         !(own && other &&
           overlaps.contains({own->getFunctionScopeIndex(), other->getFunctionScopeIndex()}))))
      return false;
    const auto *element = dyn_cast_or_null<ArraySubscriptExpr>(scope.parentOf(scope.parentOf(use)));
    return !element || scope.usageOf(element) > Usage::Read;
  });
}

class Pipeline {
public:
  Pipeline(const FunctionDecl &function, const RewriteContext &context)
      : function_(function), context_(context), source_(context.source),
        stage_(freshName("stage", context.variablesOf(function))) {}

  /// The statements ahead of the barrier, with each store to shared memory made asynchronous. Empty
  /// if they do anything else that lasts.
  std::string fetching(ArrayRef<Stmt *> statements, const std::string &step) {
    std::string lines;
    for (const Stmt *statement : statements) {
      std::vector<Edit> edits;
      const auto range = source_.rangeOfStatement(*statement);
      bool plain = range.has_value();
      walk(statement, [&](const Stmt &part, ArrayRef<const Stmt *>) {
        const auto *binary = dyn_cast<BinaryOperator>(&part);
        if (binary && binary->getOpcode() == BO_Assign && sharedArrayOf(binary->getLHS())) {
          plain &= addCopy(*binary, edits);
          return false;
        }
        const auto *use = dyn_cast<DeclRefExpr>(&part);
        const VarDecl *variable = variableOf(use);
        plain &= !isa<ReturnStmt, BreakStmt, ContinueStmt>(part) &&
                 (!binary || !binary->isAssignmentOp() || variableOf(binary->getLHS()));
        if (variable && !context_.variablesOf(function_).isDeclaredIn(variable, statement))
          plain &= !context_.mayChange(statement, variable) || variable->getType()->isArrayType();
        return !gridValueOf(part);
      });
      if (!plain || !range)
        return "";
      const std::string edited = excerpt(*range, edits, source_);
      for (const StringRef line : llvm::split(StringRef(edited).rtrim(), '\n'))
        lines += step + line.str() + "\n";
    }
    return arrays.empty() ? "" : lines;
  }

  [[nodiscard]] const std::string &stage() const { return stage_; }

  std::set<const VarDecl *> arrays;

private:
  bool addCopy(const BinaryOperator &assignment, std::vector<Edit> &edits) {
    const VarDecl *array = sharedArrayOf(assignment.getLHS());
    const auto range = source_.rangeOf(assignment.getSourceRange());
    const StringRef written = range ? source_.text(*range) : "";
    if (!range || !written.starts_with(array->getName()))
      return false;
    arrays.insert(array);
    const std::string target =
        text("{0}[{1}]{2}", array->getName(), stage_,
             source_.text(assignment.getLHS()->getSourceRange()).substr(array->getName().size()));
    const auto storing = [&](const Expr *value) {
      const std::string own = source_.text(value->getSourceRange());
      const TypeInfo bits = context_.ast.getTypeInfo(assignment.getType());
      // The instruction moves 4, 8 or 16 bytes, which must be aligned.
      const bool copies =
          isa<ArraySubscriptExpr>(bare(value)) && bits.Width == bits.Align &&
          llvm::is_contained({32U, 64U, 128U}, bits.Align) &&
          ASTContext::hasSameUnqualifiedType(bare(value)->getType(), assignment.getType());
      return copies ? text("__pipeline_memcpy_async(&{0}, &{1}, sizeof({2}))", target, own,
                           typeText(assignment.getType(), function_))
                    : text("void({0} = {1})", target, own);
    };
    const auto *choice = dyn_cast<ConditionalOperator>(bare(assignment.getRHS()));
    edits.push_back(range->replacedBy(
        choice ? text("{0} ? {1} : {2}", source_.text(choice->getCond()->getSourceRange()),
                      storing(choice->getTrueExpr()), storing(choice->getFalseExpr()))
               : storing(assignment.getRHS())));
    return true;
  }

  const FunctionDecl &function_;
  const RewriteContext &context_;
  const SourceEditor &source_;
  std::string stage_;
};

std::optional<Fix> pipelined(const Placed &placed, const CopyFacts &facts,
                             const RewriteContext &context) {
  const auto loop = context.asRising(placed.statement, *placed.function);
  const auto *body = loop ? dyn_cast<CompoundStmt>(loop->loop->getBody()) : nullptr;
  if (!body || !loop->start || !isa<CompoundStmt>(placed.parents.front()))
    return std::nullopt;
  const SourceEditor &source = context.source;
  const FunctionDecl &function = *placed.function;
  const ArrayRef<Stmt *> all(body->body_begin(), body->size());
  const ArrayRef<Stmt *> ahead =
      all.take_until([](const Stmt *s) { return isCallOf(s, "__syncthreads"); });
  if (ahead.empty() || ahead.size() == all.size())
    return std::nullopt;
  Pipeline pipeline(function, context);
  const auto whole = source.rangeOfStatement(*loop->loop);
  const std::string step = whole ? source.indentStep(*whole) : "";
  const std::string copies = pipeline.fetching(ahead, step);
  const auto advance = source.rangeOf(loop->loop->getInc()->getSourceRange());
  const auto first = source.rangeOfStatement(*ahead.front());
  const auto barrier = source.rangeOfStatement(*all[ahead.size()]);
  if (copies.empty() || !whole || !advance || !first || !barrier)
    return std::nullopt;
  // The next iteration's copies start before the rest of this one has run.
  for (const Stmt *early : ahead)
    for (const DeclRefExpr *use : allOf<DeclRefExpr>(early))
      if (const VarDecl *variable = variableOf(use);
          variable && !pipeline.arrays.contains(variable) &&
          llvm::any_of(all.drop_front(ahead.size()), [&](const Stmt *late) {
            return context.mayChange(late, variable) ||
                   mayWriteThrough(late, *variable, facts.overlaps,
                                   context.variablesOf(function)) ||
                   (mentions(late, variable) &&
                    context.variablesOf(function).isDeclaredIn(variable, body));
          }))
        return std::nullopt;

  const std::string &stage = pipeline.stage();
  const std::string fetch = freshName("fetch", context.variablesOf(function));
  const StringRef counter = loop->counter->getName();
  const std::string prologue =
      text("{0}if (!({1}))\n{0}{0}return;\n{2}{0}__pipeline_commit();\n};\nint {3} = "
           "0;\n{4}({5}, {3});",
           step, source.text(loop->loop->getCond()->getSourceRange()), copies, stage, fetch,
           source.text(loop->start->getSourceRange()));
  const StringRef contents = source.contents(whole->file);
  Fix fix{"fetch the next tile while this one is used, if the loop writes nothing that it copies",
          Safety::Manual,
          {Edit{whole->file, static_cast<unsigned>(contents.size() - withoutBom(contents).size()),
                0, "#include <cuda_pipeline.h>" + source.newline(*whole)},
           whole->before(text("const auto {0} = [&]({1} {2}, int {3}) {{", fetch,
                              typeText(loop->counter->getType(), function), counter, stage) +
                         onNewLines(prologue, *whole, source) + source.newline(*whole) +
                         source.indentOf(*whole)),
           advance->after(text(", {0} ^= 1", stage)),
           TextRange{first->file, first->begin, barrier->end}.replacedBy(
               "__pipeline_wait_prior(0);" +
               onNewLines(text("__syncthreads();\n{0}({1} + {2}, {3} ^ 1);", fetch, counter,
                               loop->step ? operandText(*loop->step, source) : "1", stage),
                          *first, source))}};
  for (const VarDecl *array : pipeline.arrays)
    if (const auto name = source.rangeOf(array->getLocation()))
      fix.edits.push_back(name->after("[2]"));
  for (const DeclRefExpr *use : allOf<DeclRefExpr>(function.getBody())) {
    const auto name = source.rangeOf(use->getSourceRange());
    if (!pipeline.arrays.contains(variableOf(use)))
      continue;
    if (!name || name->begin < first->begin || name->end > whole->end)
      return std::nullopt;
    if (name->begin > barrier->end)
      fix.edits.push_back(name->after(text("[{0}]", stage)));
  }
  return fix;
}

void propose(const Finding &finding, const RewriteContext &context,
             std::vector<Candidate> &candidates) {
  const auto *facts = std::any_cast<CopyFacts>(&finding.facts);
  const bool isCuda = context.dialect == Dialect::Cuda;
  const auto loops = facts && isCuda ? context.loopsAt(finding.where) : std::vector<Placed>();
  auto fix = agreed(loops, [&](const Placed &each) { return pipelined(each, *facts, context); });
  if (!fix)
    return;
  const FunctionDecl &function = *loops.front().function;
  Candidate made = clearing(finding, std::move(*fix), *function.getBody(), function, context,
                            "the copies are asynchronous, and take twice the shared memory");
  made.confirm = [cleared = made.confirm](const FixTrial &trial) {
    return passesStaticLimit(trial.after) ? std::nullopt : cleared(trial);
  };
  candidates.push_back(std::move(made));
}

const Registered<Rewrite> kRewrite({"overlap-copies", propose});

} // namespace
} // namespace lanelint::gpu
