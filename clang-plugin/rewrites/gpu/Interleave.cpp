// Turns a chunk for each thread into a walk with the grid's stride. That hands the same elements to
// other threads, so each must be worked on by itself, and nothing else may depend on the thread.
#include "clang-plugin/ast/Configuration.h"
#include "clang-plugin/ast/Dependences.h"
#include "clang-plugin/ast/Effects.h"
#include "clang-plugin/ast/Matchers.h"
#include "clang-plugin/rewrites/gpu/Kernel.h"
#include "core/Text.h"

namespace lanelint::gpu {

using namespace clang;
using namespace ast;

namespace {

class Chunks {
public:
  Chunks(const Kernel &kernel, const CountedLoop &loop, const RewriteContext &context)
      : kernel_(kernel), loop_(loop), context_(context), source_(context.source),
        stride_(freshName("stride", kernel.variables())) {}

  std::optional<Fix> rewrite() {
    const auto start = source_.rangeOfStatement(*kernel_.body().body_front());
    const Nest nest(*loop_.loop, kernel_.variables());
    Dependences dependences(nest);
    if (!start || !findChunk() || !declaresOnlyItsChunk() ||
        !dependences.keepsToOwnElements(
            [&](const Expr &index) { return valueOf(&index) == element_; }))
      return std::nullopt;
    walk(&kernel_.body(),
         [&](const Stmt &part, ArrayRef<const Stmt *> parents) { return visit(part, parents); });
    if (!legal_)
      return std::nullopt;
    if (kernel_.threadNumber() != polynomialOf({GridValue::GlobalIndex}))
      addPromise(fix_, text("every launch has {0} threads along x", (*kernel_.block())[0]));
    if (!dependences.promised().empty())
      addPromise(fix_, "the arrays do not overlap in part");
    // The counter's last step takes it a whole stride past the last element.
    if (countsElements_ && context_.ast.getIntWidth(loop_.counter->getType()) <= 32)
      addPromise(fix_, "the grid covers at most 2^30 elements");
    if (strideType_.isNull())
      keepType(loop_.counter->getType());
    const std::string type = typeText(strideType_, kernel_.function());
    fix_.edits.push_back(start->before(text(
        "const {0} {1} = {2}{5} * {6};{3}{4}", type, stride_,
        context_.ast.getIntWidth(strideType_) > 32 ? "(" + type + ")" : "", source_.newline(*start),
        source_.indentOf(*start), context_.words.gridSizeX, context_.words.blockSize[0])));
    return fix_;
  }

private:
  [[nodiscard]] Polynomial valueOf(const Expr *expression) const {
    return kernel_.polynomialOf(expression);
  }

  [[nodiscard]] bool isUniform(const Stmt *statement) const {
    return llvm::none_of(gridValuesIn(statement, kernel_.variables()),
                         std::mem_fn(&GridValue::isIndex));
  }

  /// Whether an expression is the chunk's end, or the lesser of that and something uniform.
  [[nodiscard]] bool isEnd(const Expr *limit) const {
    if (valueOf(limit) == first_ + size_)
      return true;
    using namespace shapes;
    static const StatementMatcher kLesser = bared(callExpr(
        callee(functionDecl(hasName("min"), anyOf(isExpansionInSystemHeader(), isImplicit()))),
        argumentCountIs(2), hasArgument(0, someExpr("a")), hasArgument(1, someExpr("b"))));
    const Match lesser(kLesser, context_.resolved(limit), context_.ast);
    return lesser && context_.ast.getIntWidth(bare(limit)->getType()) >= 32 &&
           ((isEnd(lesser.get("a")) && isUniform(lesser.get("b"))) ||
            (isEnd(lesser.get("b")) && isUniform(lesser.get("a"))));
  }

  /// The loop is `j` from 0 to C with the element at `first + j`, or the element itself from
  /// `first`.
  bool findChunk() {
    for (const BinaryOperator *binary : allOf<BinaryOperator>(&kernel_.body()))
      for (const auto &[a, b] : {std::pair(binary->getLHS(), binary->getRHS()),
                                 std::pair(binary->getRHS(), binary->getLHS())})
        if (!product_ && binary->getOpcode() == BO_Mul && valueOf(a) == kernel_.threadNumber() &&
            isUniform(b)) {
          product_ = binary;
          length_ = b;
        }
    using namespace shapes;
    const StatementMatcher inChunk =
        bared(binaryOperator(operation("<", theVariable(loop_.counter), expr())).bind("test"));
    const Match condition(
        anyOf(inChunk,
              operation("&&", inChunk, bared(binaryOperator(hasOperatorName("<")).bind("limit")))),
        loop_.loop->getCond(), context_.ast);
    const auto *test = condition.get<BinaryOperator>("test");
    const auto *limit = condition.get<BinaryOperator>("limit");
    if (!product_ || loop_.step || !loop_.start || !test)
      return false;
    size_ = valueOf(length_);
    first_ = valueOf(product_);
    countsElements_ = valueOf(loop_.start) == first_;
    element_ = valueOf(test->getLHS()) + (countsElements_ ? Polynomial() : first_);
    test_ = test;
    // A further test must cut off the same elements whichever thread has them.
    if (limit && (valueOf(limit->getLHS()) != element_ || !isUniform(limit->getRHS())))
      return false;
    return countsElements_
               ? isEnd(test->getRHS())
               : valueOf(loop_.start) == Polynomial() && valueOf(test->getRHS()) == size_;
  }

  /// Whether all that a thread works out for itself ahead of the loop is where its chunk lies.
  [[nodiscard]] bool declaresOnlyItsChunk() const {
    const auto isPlace = [&](const Decl *declared) {
      const auto *variable = cast<VarDecl>(declared);
      const Expr *value = variable->getInit();
      return isUniform(value) ||
             (variable->getType()->isIntegerType() &&
              (valueOf(value) == kernel_.threadNumber() || valueOf(value) == first_ ||
               (countsElements_ && variableOf(test_->getRHS()) == variable)));
    };
    return llvm::all_of(llvm::drop_end(kernel_.body().body()), [&](const Stmt *statement) {
      return llvm::all_of(cast<DeclStmt>(statement)->decls(), isPlace);
    });
  }

  /// The stride takes the type of the sums that it goes into, so that they keep theirs.
  void keepType(QualType type) {
    legal_ &= strideType_.isNull() || ASTContext::hasSameUnqualifiedType(strideType_, type);
    strideType_ = type.getUnqualifiedType();
  }

  void replace(const Stmt &node, const std::string &with) {
    const auto range = source_.rangeOf(node.getSourceRange());
    legal_ &= range && !with.empty();
    if (range)
      fix_.edits.push_back(range->replacedBy(with));
  }

  /// Of `first`, in whichever form: it becomes the thread's own index.
  void visitFirst(const Expr *first) {
    const auto *binary = dyn_cast<BinaryOperator>(bare(first));
    if (!binary || binary->getOpcode() != BO_Mul) {
      legal_ &= variableOf(first) != nullptr;
      return;
    }
    const Expr *index = valueOf(binary->getLHS()) == size_ ? binary->getRHS() : binary->getLHS();
    legal_ &= valueOf(index) == kernel_.threadNumber();
    replace(*binary, source_.text(index->IgnoreImplicit()->IgnoreParens()->getSourceRange()));
  }

  bool visit(const Stmt &part, ArrayRef<const Stmt *> parents) {
    if (&part == loop_.loop->getInc()) {
      if (countsElements_)
        replace(part, text("{0} += {1}", loop_.counter->getName(), stride_));
      return false;
    }
    const auto *expression = dyn_cast<Expr>(&part);
    if (&part == test_->getLHS() || (expression && isUniform(expression)))
      return false;
    if (!expression || !expression->getType()->isIntegerType())
      return true;
    const bool inBody =
        llvm::is_contained(parents, loop_.loop->getBody()) || &part == loop_.loop->getBody();
    const bool declares = !inBody && (isa<DeclStmt>(parents.front()) || expression == loop_.start);
    const Polynomial value = valueOf(expression);
    const Expr *node = bare(expression);
    const auto *sum = dyn_cast<BinaryOperator>(node);
    if (declares && value == first_) {
      visitFirst(expression);
    } else if (!inBody && countsElements_ && value == first_ + size_) {
      if (!variableOf(node)) {
        keepType(node->getType());
        replace(*node, text("{0} * {1}", operandText(*length_, source_), stride_));
      }
    } else if (value == element_ && sum && sum->getOpcode() == BO_Add && !countsElements_) {
      const bool counterFirst = variableOf(sum->getLHS()) == loop_.counter;
      const Expr *counter = counterFirst ? sum->getLHS() : sum->getRHS();
      legal_ &= variableOf(counter) == loop_.counter;
      keepType(sum->getType());
      replace(*counter, text("{0} * {1}", loop_.counter->getName(), stride_));
      visitFirst(counterFirst ? sum->getRHS() : sum->getLHS());
    } else if (const VarDecl *variable = variableOf(node)) {
      legal_ &= value == element_ || expression == test_->getRHS() ||
                kernel_.variables().isDeclaredIn(variable, loop_.loop->getBody());
    } else if (!declares || value != kernel_.threadNumber()) {
      legal_ &= !gridValueOf(*node);
      return true;
    }
    return false;
  }

  const Kernel &kernel_;
  CountedLoop loop_;
  const RewriteContext &context_;
  const SourceEditor &source_;
  std::string stride_;
  QualType strideType_;
  const BinaryOperator *product_ = nullptr;
  const BinaryOperator *test_ = nullptr;
  const Expr *length_ = nullptr;
  Polynomial size_;
  Polynomial first_;
  Polynomial element_;
  bool countsElements_ = false;
  bool legal_ = true;
  Fix fix_{"let neighbouring threads take neighbouring elements"};
};

/// The kernel must be declarations that have no effects, and then the loop.
std::optional<Fix> interleaved(const Kernel &kernel, const RewriteContext &context) {
  const CompoundStmt &body = kernel.body();
  if (body.body_empty() || kernel.cooperates())
    return std::nullopt;
  const Variables &scope = kernel.variables();
  const auto isPlain = [&](const Decl *declared) {
    const auto *variable = dyn_cast<VarDecl>(declared);
    return scope.isScalar(variable) && isRepeatable(variable->getInit(), scope);
  };
  const auto *hinted = dyn_cast<AttributedStmt>(body.body_back());
  const auto loop =
      context.asRising(hinted ? hinted->getSubStmt() : body.body_back(), kernel.function());
  if (!loop || !llvm::all_of(llvm::drop_end(body.body()), [&](const Stmt *statement) {
        return isa<DeclStmt>(statement) &&
               llvm::all_of(cast<DeclStmt>(statement)->decls(), isPlain);
      }))
    return std::nullopt;
  return Chunks(kernel, *loop, context).rewrite();
}

void propose(const Finding &finding, const RewriteContext &context,
             std::vector<Candidate> &candidates) {
  const auto kernel =
      finding.rule == kSimtUncoalescedAccess ? Kernel::of(finding, context) : std::nullopt;
  auto fix = kernel ? agreed(kernel->instances(),
                             [&](const Kernel &each) { return interleaved(each, context); })
                    : std::nullopt;
  if (!kernel || !fix || !kernel->promiseAlike(*fix))
    return;
  if (context.dialect == Dialect::OpenCl)
    addPromise(*fix, "it is enqueued without a global offset");
  candidates.push_back(kernel->cheaper(std::move(*fix), Space::Global));
}

const Registered<Rewrite> kRewrite({"interleave", propose});

} // namespace
} // namespace lanelint::gpu
