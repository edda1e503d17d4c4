// Passes a transposed load or store through a shared tile, so that lanes run along y for it.
#include "clang-plugin/ast/Configuration.h"
#include "clang-plugin/ast/Effects.h"
#include "clang-plugin/rewrites/gpu/Elements.h"
#include "core/Text.h"

namespace lanelint::gpu {

using namespace clang;
using namespace ast;

namespace {

constexpr unsigned kBanks = 32;

/// The kernel is declarations, and then one statement, perhaps under a guard.
struct Transpose {
  const Stmt *last = nullptr;
  const Expr *guard = nullptr;
  Element element;
  /// The declarations that the guard and the element need, apart from x and y.
  std::vector<const VarDecl *> derived;
};

std::optional<Transpose> readKernel(const Kernel &kernel, const Location &where,
                                    ArrayRef<const VarDecl *> indices) {
  const Variables &scope = kernel.variables();
  Transpose found{kernel.body().body_back()};
  const auto *branch = dyn_cast<IfStmt>(found.last);
  const bool isGuarded =
      branch && !branch->getElse() && !branch->getInit() && !branch->getConditionVariable();
  const std::vector<const Stmt *> work = statementsOf(isGuarded ? branch->getThen() : found.last);
  const auto elements = elementsIn(&kernel.body(), scope);
  const BinaryOperator *store = assignmentOf(work.empty() ? nullptr : work.back());
  if (!elements || !store || llvm::count_if(*elements, std::mem_fn(&Element::writes)) != 1 ||
      !isRepeatable(store->getRHS(), scope) ||
      !llvm::all_of(llvm::drop_end(work), llvm::IsaPred<DeclStmt>) ||
      !llvm::all_of(llvm::drop_end(kernel.body().body()), llvm::IsaPred<DeclStmt>) ||
      anyWithin(store, [](const Stmt &part) {
        return isa<ConditionalOperator>(part) ||
               (isa<BinaryOperator>(part) && cast<BinaryOperator>(part).isLogicalOp());
      }))
    return std::nullopt;
  const auto own = llvm::find_if(*elements, [&](const Element &each) {
    return each.subscript && scope.isWithin(each.lvalue, store) &&
           scope.program.source.placeOf(each.lvalue->getBeginLoc()) == where;
  });
  if (own == elements->end() || !own->lvalue->getType()->isArithmeticType() ||
      (own->writes && own->lvalue != store->getLHS()->IgnoreParens()))
    return std::nullopt;
  found.element = *own;
  found.guard = isGuarded ? branch->getCond() : nullptr;
  // Another thread works these out anew, from x and y alone.
  const std::function<bool(const Expr *)> canRepeat = [&](const Expr *code) {
    bool isPlain = !code || elementsIn(code, scope).value_or(*elements).empty();
    walk(code, [&](const Stmt &part, ArrayRef<const Stmt *>) {
      const VarDecl *variable = isa<DeclRefExpr>(part) ? variableOf(&part) : nullptr;
      isPlain &= !gridValueOf(part) || gridValueOf(part)->kind != GridValue::ThreadIndex;
      if (variable && variable->hasLocalStorage())
        isPlain &= !scope.isWrittenIn(variable, nullptr);
      if (variable && variable->isLocalVarDecl() && variable->hasLocalStorage() &&
          !llvm::is_contained(indices, variable) && !llvm::is_contained(found.derived, variable)) {
        isPlain &= scope.definitionOf(variable) && variable->getType()->isIntegerType() &&
                   canRepeat(variable->getInit());
        found.derived.push_back(variable);
      }
      return !gridValueOf(part);
    });
    return isPlain;
  };
  return canRepeat(found.guard) && canRepeat(own->subscript->getBase()) &&
                 canRepeat(own->subscript->getIdx())
             ? std::optional(found)
             : std::nullopt;
}

std::optional<Fix> staged(const Kernel &kernel, const Shape &block, const Location &where,
                          const RewriteContext &context) {
  const Variables &scope = kernel.variables();
  const SourceEditor &source = context.source;
  const VarDecl *x = kernel.indexOn('x').second;
  const VarDecl *y = kernel.indexOn('y').second;
  const auto found =
      x && y && !kernel.cooperates() ? readKernel(kernel, where, {x, y}) : std::nullopt;
  const auto last = found ? source.rangeOfStatement(*found->last) : std::nullopt;
  const auto element =
      found ? source.rangeOf(found->element.lvalue->getSourceRange()) : std::nullopt;
  if (!last || !element || !context.preprocessing.isMovable(kernel.body().getSourceRange()))
    return std::nullopt;
  const auto [width, height, depth] = block;
  const std::string tile = freshName("tile", scope);
  const std::string thread = freshName("thread", scope);
  const Vocabulary &words = context.words;
  // The other thread's indices get names of their own.
  std::map<const VarDecl *, std::string> others{{x, freshName(x->getName().str() + "2", scope)},
                                                {y, freshName(y->getName().str() + "2", scope)}};
  bool isEditable = true;
  const std::function<std::string(const Expr *)> forOther = [&](const Expr *code) {
    const auto range = source.rangeOf(code->getSourceRange());
    std::vector<Edit> edits;
    for (const DeclRefExpr *use : allOf<DeclRefExpr>(code)) {
      const VarDecl *variable = variableOf(use);
      const auto own = source.rangeOf(use->getSourceRange());
      if (!others.contains(variable) && !llvm::is_contained(found->derived, variable))
        continue;
      isEditable &= own && (others.contains(variable) ||
                            ASTContext::hasSameUnqualifiedType(
                                variable->getType(), bare(variable->getInit())->getType()));
      if (own && isEditable)
        edits.push_back(own->replacedBy(others.contains(variable)
                                            ? others[variable]
                                            : "(" + forOther(variable->getInit()) + ")"));
    }
    isEditable &= range.has_value();
    return isEditable ? StringRef(excerpt(*range, edits, source)).rtrim().str() : "";
  };
  const std::string slot = text("{0}[{1} % {2}][{1} / {2}]", tile, thread, height);
  const std::string moved = forOther(found->element.lvalue);
  const std::string other =
      text("const int {0} = {1} * {2} + {3};\nconst {4} {5} = {6} * {2} + {0} / {7};\nconst {8} "
           "{9} = {10} * {7} + {0} % {7};\n{11}{12} = {13};\n",
           thread, words.threadIndex[1], width, words.threadIndex[0],
           typeText(x->getType(), kernel.function()), others[x], words.blockIndex[0], height,
           typeText(y->getType(), kernel.function()), others[y], words.blockIndex[1],
           found->guard ? text("if ({0}) ", forOther(found->guard)) : "",
           found->element.writes ? moved : slot, found->element.writes ? slot : moved);
  std::string ahead = text("{0} {1} {2}[{3}][{4} + {5}];\n", words.sharedKeyword,
                           typeText(found->element.lvalue->getType(), kernel.function()), tile,
                           height, width, width % kBanks == 0 ? std::max(1U, kBanks / height) : 1);
  Fix fix{"pass the values through a shared tile",
          Safety::Safe,
          {element->replacedBy(
              text("{0}[{1}][{2}]", tile, words.threadIndex[1], words.threadIndex[0]))}};
  if (found->element.writes)
    fix.edits.push_back(
        endOfLine(*last, source)
            .after(onNewLines(text("{0};\n{1}", words.barrier, other), *last, source)));
  else
    ahead += other + words.barrier + ";\n";
  const std::string lead = StringRef(onNewLines(ahead, *last, source)).ltrim().str() +
                           source.newline(*last) + source.indentOf(*last);
  if (element->begin == last->begin)
    fix.edits.front().text.insert(0, lead);
  else
    fix.edits.push_back(last->before(lead));
  addPromise(fix, text("every launch has {0} blocks", shapeName(block)));
  return isEditable ? std::optional(fix) : std::nullopt;
}

void propose(const Finding &finding, const RewriteContext &context,
             std::vector<Candidate> &candidates) {
  const auto kernel =
      finding.rule == kSimtUncoalescedAccess ? Kernel::of(finding, context) : std::nullopt;
  const auto block = kernel ? kernel->block() : std::nullopt;
  if (!block || (*block)[1] < 2 || (*block)[2] != 1)
    return;
  std::optional<Fix> fix = agreed(kernel->instances(), [&](const Kernel &each) {
    return staged(each, *block, finding.where, context);
  });
  if (fix && kernel->promiseAlike(*fix))
    candidates.push_back(kernel->cheaper(std::move(*fix), Space::Global));
}

const Registered<Rewrite> kRewrite({"stage-tile", propose, /*rank=*/2});

} // namespace
} // namespace lanelint::gpu
