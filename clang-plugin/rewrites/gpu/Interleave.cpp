// Turns a chunk for each thread into a walk with the grid's stride. That hands the same elements to
// other threads, so each must be worked on by itself, and nothing else may depend on the thread.
#include "clang-plugin/rewrites/gpu/Kernel.h"
#include "core/Text.h"

namespace lanelint::gpu {

using namespace clang;
using namespace syntax;

namespace {

class Chunks {
public:
  Chunks(const Kernel &kernel, const CountedLoop &loop, const RewriteContext &context)
      : kernel_(kernel), loop_(loop), context_(context), source_(context.source),
        stride_(freshName(context, "stride")) {}

  std::optional<Fix> rewrite() {
    const auto start = source_.rangeOfStatement(*kernel_.body().body_front());
    if (!start || !findChunk() || !isElementwise())
      return std::nullopt;
    walk(&kernel_.body(),
         [&](const Stmt &part, ArrayRef<const Stmt *> parents) { return visit(part, parents); });
    if (!legal_)
      return std::nullopt;
    fix_.edits.push_back(start->before(text("const {0} {1} = gridDim.x * blockDim.x;{2}{3}",
                                            typeText(product_->getType(), context_.ast), stride_,
                                            source_.newline(*start), source_.indentOf(*start))));
    return fix_;
  }

private:
  [[nodiscard]] Polynomial valueOf(const Expr *expression) const {
    return kernel_.polynomialOf(expression);
  }

  [[nodiscard]] bool isUniform(const Stmt *statement) const {
    return !anyWithin(statement, [&](const Stmt &part) {
      const VarDecl *variable = isa<DeclRefExpr>(part) ? variableOf(cast<Expr>(&part)) : nullptr;
      return StringRef(builtinName(part)).contains("Idx") ||
             (variable && variable->isLocalVarDecl() &&
              (mayChange(&kernel_.body(), variable) || mentions(variable->getInit(), variable) ||
               !isUniform(variable->getInit())));
    });
  }

  /// Whether an expression is the chunk's end, or the lesser of that and something uniform.
  [[nodiscard]] bool isEnd(const Expr *limit) const {
    if (valueOf(limit) == first_ + size_)
      return true;
    const VarDecl *variable = variableOf(limit);
    const auto *call = dyn_cast_or_null<CallExpr>(
        bare(variable && !mayChange(&kernel_.body(), variable) ? variable->getInit() : limit));
    return call && call->getDirectCallee() && call->getDirectCallee()->getNameAsString() == "min" &&
           call->getNumArgs() == 2 &&
           ((isEnd(call->getArg(0)) && isUniform(call->getArg(1))) ||
            (isEnd(call->getArg(1)) && isUniform(call->getArg(0))));
  }

  /// The loop is `j` from 0 to C with the element at `first + j`, or the element itself from
  /// `first`.
  bool findChunk() {
    for (const BinaryOperator *binary : allOf<BinaryOperator>(&kernel_.body()))
      for (const auto &[a, b] : {std::pair(binary->getLHS(), binary->getRHS()),
                                 std::pair(binary->getRHS(), binary->getLHS())})
        if (!product_ && binary->getOpcode() == BO_Mul &&
            valueOf(a) == Polynomial::globalIndex('x') && isUniform(b)) {
          product_ = binary;
          length_ = b;
        }
    const auto *test = dyn_cast<BinaryOperator>(bare(loop_.loop->getCond()));
    const BinaryOperator *limit = nullptr;
    if (test && test->getOpcode() == BO_LAnd) {
      limit = dyn_cast<BinaryOperator>(bare(test->getRHS()));
      test = dyn_cast<BinaryOperator>(bare(test->getLHS()));
      if (!limit)
        return false;
    }
    if (!product_ || loop_.step || !loop_.start || !test || test->getOpcode() != BO_LT ||
        variableOf(test->getLHS()) != loop_.counter)
      return false;
    size_ = valueOf(length_);
    first_ = valueOf(product_);
    countsElements_ = valueOf(loop_.start) == first_;
    element_ = valueOf(test->getLHS()) + (countsElements_ ? Polynomial() : first_);
    test_ = test;
    // A further test must cut off the same elements whichever thread has them.
    if (limit && (limit->getOpcode() != BO_LT || valueOf(limit->getLHS()) != element_ ||
                  !isUniform(limit->getRHS())))
      return false;
    return countsElements_
               ? isEnd(test->getRHS())
               : valueOf(loop_.start) == Polynomial() && valueOf(test->getRHS()) == size_;
  }

  /// Every store is to the element's own place or to a variable of the body, and so is every other
  /// access to an array that is stored to.
  bool isElementwise() {
    const Stmt *body = loop_.loop->getBody();
    const auto isOwn = [&](const VarDecl *variable) {
      return variable && !variable->getType()->isReferenceType() && variable->hasLocalStorage() &&
             !variable->getType()->isPointerType() &&
             source_.spanOf(body->getSourceRange())
                 .contains(source_.placeOf(variable->getLocation()));
    };
    std::set<const VarDecl *> stored;
    std::set<const VarDecl *> shifted;
    std::set<const VarDecl *> arrays;
    bool plain = true;
    walk(body, [&](const Stmt &part, ArrayRef<const Stmt *> parents) {
      const auto *call = dyn_cast<CallExpr>(&part);
      const FunctionDecl *callee = call ? call->getDirectCallee() : nullptr;
      plain &=
          !isa<BreakStmt, ReturnStmt, GotoStmt, CXXOperatorCallExpr>(part) &&
          (!call || (callee && isInLibrary(*callee) && !callee->getReturnType()->isVoidType()));
      const VarDecl *variable = isa<DeclRefExpr>(part) ? variableOf(cast<Expr>(&part)) : nullptr;
      if (!variable || isOwn(variable))
        return builtinName(part).empty();
      if (!variable->getType()->isPointerType()) {
        plain &= !mayChange(body, variable);
        return true;
      }
      const auto *subscript =
          parents.size() > 2 ? dyn_cast<ArraySubscriptExpr>(parents[1]) : nullptr;
      plain &= subscript && isa<ParmVarDecl>(variable) && subscript->getType()->isArithmeticType();
      if (!plain)
        return false;
      const auto *read = dyn_cast<ImplicitCastExpr>(parents[2]);
      const auto *unary = dyn_cast<UnaryOperator>(parents[2]);
      plain &=
          read || isa<BinaryOperator>(parents[2]) || (unary && unary->isIncrementDecrementOp());
      arrays.insert(variable);
      if (!read)
        stored.insert(variable);
      if (valueOf(subscript->getIdx()) != element_)
        shifted.insert(variable);
      return true;
    });
    if (arrays.size() > 1 && !llvm::all_of(stored, [](const VarDecl *array) {
          return array->getType().isRestrictQualified();
        })) {
      fix_.safety = Safety::Unsafe;
      fix_.title += ", if the arrays do not overlap in part";
    }
    return plain && !stored.empty() &&
           llvm::none_of(stored, [&](const VarDecl *array) { return shifted.contains(array); });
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
    legal_ &= valueOf(index) == Polynomial::globalIndex('x');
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
      if (!variableOf(node))
        replace(*node, text("{0} * {1}", operandText(*length_, source_), stride_));
    } else if (value == element_ && sum && sum->getOpcode() == BO_Add && !countsElements_) {
      const bool counterFirst = variableOf(sum->getLHS()) == loop_.counter;
      const Expr *counter = counterFirst ? sum->getLHS() : sum->getRHS();
      legal_ &= variableOf(counter) == loop_.counter;
      replace(*counter, text("{0} * {1}", loop_.counter->getName(), stride_));
      visitFirst(counterFirst ? sum->getRHS() : sum->getLHS());
    } else if (const VarDecl *variable = variableOf(node)) {
      legal_ &= value == element_ || expression == test_->getRHS() ||
                source_.spanOf(loop_.loop->getBody()->getSourceRange())
                    .contains(source_.placeOf(variable->getLocation()));
    } else if (!declares || value != Polynomial::globalIndex('x')) {
      legal_ &= builtinName(*node).empty();
      return true;
    }
    return false;
  }

  const Kernel &kernel_;
  CountedLoop loop_;
  const RewriteContext &context_;
  const SourceEditor &source_;
  std::string stride_;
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

class Interleave : public Rewrite {
public:
  void propose(const Finding &finding, const RewriteContext &context,
               std::vector<Candidate> &candidates) const override {
    const auto kernel =
        finding.rule == "simt-uncoalesced-access" ? Kernel::of(finding, context) : std::nullopt;
    if (!kernel || kernel->body().body_empty() || kernel->cooperates())
      return;
    const Stmt *last = kernel->body().body_back();
    const auto *hinted = dyn_cast<AttributedStmt>(last);
    const auto loop = asCounted(hinted ? hinted->getSubStmt() : last);
    if (!loop || !llvm::all_of(llvm::drop_end(kernel->body().body()), llvm::IsaPred<DeclStmt>))
      return;
    auto fix = Chunks(*kernel, *loop, context).rewrite();
    if (!fix)
      return;
    if (context.dialect == Dialect::OpenCl) {
      fix->safety = Safety::Unsafe;
      fix->title += ", if it is enqueued without a global offset";
    }
    candidates.push_back(kernel->cheaper(std::move(*fix), Space::Global));
  }
};

const Rewrites::Add<Interleave> kRegistration("interleave", "");

} // namespace
} // namespace lanelint::gpu
