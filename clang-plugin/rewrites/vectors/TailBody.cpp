#include "clang-plugin/rewrites/vectors/TailBody.h"

#include "core/Text.h"

#include <llvm/ADT/MapVector.h>

namespace lanelint {

using namespace clang;
using namespace syntax;

namespace {

/// The intrinsic that a call stands for, through wrappers that only pass their parameters on.
std::string calleeName(const Expr *expression, unsigned depth = 4) {
  const auto *call = dyn_cast_or_null<CallExpr>(bare(expression));
  const FunctionDecl *callee = call ? call->getDirectCallee() : nullptr;
  if (!callee || depth == 0)
    return "";
  if (callee->getBuiltinID() != 0 ||
      callee->getASTContext().getSourceManager().isInSystemHeader(callee->getLocation()))
    return callee->getNameAsString();
  const auto *body = dyn_cast_or_null<CompoundStmt>(callee->getBody());
  const Stmt *only = body && body->size() == 1 ? body->body_front() : nullptr;
  if (const auto *result = dyn_cast_or_null<ReturnStmt>(only))
    only = result->getRetValue();
  const auto *inner = dyn_cast_or_null<CallExpr>(bare(dyn_cast_or_null<Expr>(only)));
  const bool passesOn = inner && llvm::equal(inner->arguments(), callee->parameters(),
                                             [](const Expr *a, const ParmVarDecl *b) {
                                               return variableOf(a->IgnoreParenCasts()) == b;
                                             });
  return passesOn ? calleeName(inner, depth - 1) : "";
}

bool containsAny(StringRef name, std::initializer_list<StringRef> parts) {
  return llvm::any_of(parts, [&](StringRef part) { return name.contains(part); });
}

bool isStore(StringRef name) {
  return containsAny(name, {"_store_", "_storeu_", "_stream_", "vst1q_f", "vst1q_s", "vst1q_u"});
}

bool isLoad(StringRef name) {
  return containsAny(name, {"_load_", "_loadu_", "_lddqu", "vld1q_f", "vld1q_s", "vld1q_u"});
}

/// Whether a vector is zero in the lanes that the padding fills.
bool isZeroInPadding(const Expr *expression, const Stmt *body) {
  if (const VarDecl *variable = variableOf(expression))
    return variable->hasInit() && !mayChange(body, variable) &&
           llvm::any_of(
               allOf<DeclStmt>(body),
               [&](const DeclStmt *s) { return llvm::is_contained(s->decls(), variable); }) &&
           isZeroInPadding(variable->getInit(), body);
  const std::string name = calleeName(expression);
  const auto *call = dyn_cast<CallExpr>(bare(expression));
  const auto isZero = [&](const Expr *part) { return isZeroInPadding(part, body); };
  if (!call || isLoad(name))
    return call != nullptr;
  if (containsAny(name, {"mul", "_and_"}))
    return llvm::any_of(call->arguments(), isZero);
  return containsAny(name, {"add", "sub", "abs", "sqrt_"}) && !containsAny(name, {"rsqrt"}) &&
         llvm::all_of(call->arguments(), isZero);
}

/// `sum = add(sum, x)` and its fused forms, where the padding makes x zero.
bool addsZeroInPadding(const BinaryOperator &assignment, const Stmt *body) {
  const VarDecl *sum = variableOf(assignment.getLHS());
  const std::string name = calleeName(assignment.getRHS());
  if (assignment.getOpcode() != BO_Assign ||
      !containsAny(name, {"_add_", "_fmadd_", "vaddq", "vfmaq", "vmlaq"}))
    return false;
  SmallVector<const Expr *> terms(cast<CallExpr>(bare(assignment.getRHS()))->arguments());
  const size_t own =
      StringRef(name).contains("fmadd") || variableOf(terms.front()) != sum ? terms.size() - 1 : 0;
  if (variableOf(terms[own]) != sum || (own != 0 && terms.size() == 3 && name.starts_with('v')))
    return false;
  terms.erase(terms.begin() + own);
  return llvm::any_of(terms, [&](const Expr *term) { return isZeroInPadding(term, body); });
}

class Writer {
public:
  Writer(const VectorLoop &loop, const RewriteContext &context)
      : loop_(loop), context_(context), source_(context.source) {}

  std::string write(const std::string &first, const std::string &rest, const std::string &indent) {
    const auto *block = dyn_cast<CompoundStmt>(loop_.body);
    std::string work;
    bool advancing = false;
    for (const Stmt *statement :
         block ? SmallVector<const Stmt *>(block->body()) : SmallVector<const Stmt *>{loop_.body}) {
      const bool advances = llvm::any_of(
          loop_.advanced, [&](const VarDecl *variable) { return mayChange(statement, variable); });
      const auto range = source_.rangeOfStatement(*statement);
      if (!range || (advancing && !advances) ||
          (advances && !isa<CompoundAssignOperator>(statement)))
        return "";
      advancing = advances;
      if (advances)
        continue;
      walk(statement,
           [&](const Stmt &part, ArrayRef<const Stmt *> parents) { return visit(part, parents); });
      work += excerpt(*range, edits_, source_);
    }
    if (!legal_ || copies_.empty())
      return "";
    const std::string k = freshName(context_, "k");
    std::string before;
    std::string after;
    for (const auto &[array, copy] : copies_) {
      const std::string element = text("{0}[{1}{2}]", array, first.empty() ? "" : first + " + ", k);
      const std::string each = text("for (int {0} = 0; {0} < {1}; ++{0}) ", k, rest);
      before +=
          text("{0}{1} {2}[{3}] = {{0};\n", copy.aligned ? "__attribute__((aligned(64))) " : "",
               copy.type, copy.name, loop_.step);
      if (copy.read)
        before += text("{0}{1}[{2}] = {3};\n", each, copy.name, k, element);
      if (copy.written)
        after += text("{0}{1} = {2}[{3}];\n", each, element, copy.name, k);
    }
    const std::string all = before + work + after;
    std::string lines;
    for (StringRef left = all; !left.empty();)
      lines += indent + takeLine(left).str() + "\n";
    return lines;
  }

private:
  struct Copy {
    std::string name;
    std::string type;
    bool read = false;
    bool written = false;
    bool aligned = false;
  };

  [[nodiscard]] bool isIndex(const Expr *index) const {
    const auto *product = dyn_cast<BinaryOperator>(bare(index));
    if (!loop_.countsSteps || !product || product->getOpcode() != BO_Mul)
      return !loop_.countsSteps && variableOf(index) == loop_.counter;
    const bool counterFirst = variableOf(product->getLHS()) == loop_.counter;
    return variableOf(counterFirst ? product->getLHS() : product->getRHS()) == loop_.counter &&
           constantOf(counterFirst ? product->getRHS() : product->getLHS(), context_.ast) ==
               loop_.step;
  }

  /// The array of `array + counter`, `&array[counter]` or an advancing `array`.
  [[nodiscard]] const Expr *arrayOf(const Expr &address) const {
    if (!address.getType()->isPointerType())
      return nullptr;
    if (!loop_.counter)
      return isa<ImplicitCastExpr>(address) && loop_.advanced.contains(variableOf(&address))
                 ? bare(&address)
                 : nullptr;
    if (const auto *sum = dyn_cast<BinaryOperator>(&address);
        sum && sum->getOpcode() == BO_Add && isIndex(sum->getRHS()))
      return bare(sum->getLHS());
    const auto *unary = dyn_cast<UnaryOperator>(&address);
    const Expr *operand =
        unary && unary->getOpcode() == UO_AddrOf ? bare(unary->getSubExpr()) : nullptr;
    if (const auto *element = dyn_cast_or_null<ArraySubscriptExpr>(operand);
        element && isIndex(element->getIdx()))
      return bare(element->getBase());
    const auto *call = dyn_cast_or_null<CXXOperatorCallExpr>(operand);
    return call && call->getOperator() == OO_Subscript && isIndex(call->getArg(1))
               ? bare(call->getArg(0))
               : nullptr;
  }

  /// The calls that an address goes to, itself or through a pointer that it initializes.
  [[nodiscard]] std::vector<std::string> usesOf(ArrayRef<const Stmt *> parents) const {
    // Further vectors of an unrolled step lie at constant offsets.
    parents = parents.drop_while([&](const Stmt *parent) {
      const auto *sum = dyn_cast<BinaryOperator>(parent);
      return isa<CastExpr, ParenExpr>(parent) ||
             (sum && sum->getOpcode() == BO_Add &&
              constantOf(sum->getRHS(), context_.ast).value_or(-1) >= 0 &&
              constantOf(sum->getRHS(), context_.ast) < loop_.step);
    });
    const auto *declared = parents.empty() ? nullptr : dyn_cast<DeclStmt>(parents.front());
    if (!declared || !declared->isSingleDecl())
      return {parents.empty() ? "" : calleeName(dyn_cast<Expr>(parents.front()))};
    std::vector<std::string> uses;
    walk(loop_.body, [&](const Stmt &part, ArrayRef<const Stmt *> around) {
      if (isa<DeclRefExpr>(part) &&
          cast<DeclRefExpr>(part).getDecl() == declared->getSingleDecl() &&
          !llvm::is_contained(around, declared))
        llvm::append_range(uses, usesOf(around));
      return true;
    });
    return uses;
  }

  void noteAccess(const Expr &address, const Expr &array, ArrayRef<const Stmt *> parents) {
    const auto range = source_.rangeOf(address.getSourceRange());
    const std::string name = operandText(array, source_);
    const QualType element = address.getType()->getPointeeType();
    const std::vector<std::string> uses = usesOf(parents);
    legal_ &= range && !name.empty() && !uses.empty() && element->isArithmeticType() &&
              !mentions(&array, loop_.counter) && !isa<SubstTemplateTypeParmType>(element) &&
              llvm::all_of(uses, [](StringRef use) {
                return (isStore(use) || isLoad(use)) && !containsAny(use, {"mask", "_ss", "_sd"});
              });
    if (!range || !legal_)
      return;
    Copy &copy = copies_[name];
    if (copy.name.empty()) {
      std::string word;
      llvm::copy_if(name, std::back_inserter(word),
                    [](char c) { return llvm::isAlnum(c) || c == '_'; });
      copy = {freshName(context_, word + "_tail"), typeText(element, context_.ast)};
    }
    for (const StringRef use : uses) {
      (isStore(use) ? copy.written : copy.read) = true;
      copy.aligned |= containsAny(use, {"_load_", "_store_", "_stream_"});
    }
    edits_.push_back(range->replacedBy(copy.name));
  }

  bool visit(const Stmt &part, ArrayRef<const Stmt *> parents) {
    const auto *expression = dyn_cast<Expr>(&part);
    if (const Expr *array = expression ? arrayOf(*expression) : nullptr) {
      noteAccess(*expression, *array, parents);
      return false;
    }
    if (const auto *call = dyn_cast<CallExpr>(&part)) {
      legal_ &= !calleeName(call).empty() &&
                !containsAny(calleeName(call),
                             {"shuf",   "perm",     "hadd",     "hsub",  "pack",   "align",
                              "reduce", "extract",  "movemask", "test",  "gather", "scatter",
                              "vext",   "vzip",     "vuzp",     "vtrn",  "vrev",   "vpadd",
                              "vaddv",  "compress", "_dp_",     "div_ep"});
    }
    const auto *assignment = dyn_cast<BinaryOperator>(&part);
    const auto *unary = dyn_cast<UnaryOperator>(&part);
    if (assignment && assignment->isAssignmentOp()) {
      const VarDecl *target = variableOf(assignment->getLHS());
      legal_ &= target && (source_.spanOf(loop_.body->getSourceRange())
                               .contains(source_.placeOf(target->getLocation())) ||
                           addsZeroInPadding(*assignment, loop_.body));
    }
    const VarDecl *variable = isa<DeclRefExpr>(part) ? variableOf(expression) : nullptr;
    const bool steps = unary && unary->isIncrementDecrementOp();
    const bool moves = variable && (variable == loop_.counter || loop_.advanced.contains(variable));
    legal_ &= (expression || isa<DeclStmt>(part)) && !steps && !moves;
    return true;
  }

  const VectorLoop &loop_;
  const RewriteContext &context_;
  const SourceEditor &source_;
  llvm::MapVector<std::string, Copy, std::map<std::string, unsigned>> copies_;
  std::vector<Edit> edits_;
  bool legal_ = true;
};

} // namespace

std::string tailBody(const VectorLoop &loop, const std::string &first, const std::string &rest,
                     const std::string &indent, const RewriteContext &context) {
  return Writer(loop, context).write(first, rest, indent);
}

} // namespace lanelint
