#include "clang-plugin/rewrites/gpu/Kernel.h"

#include "core/Text.h"

#include <clang/AST/Attr.h>

namespace lanelint::gpu {

using namespace clang;
using namespace syntax;

namespace {

/// The share of its cost that a kernel may keep for a rewrite to be worth it.
constexpr double kMostCostLeft = 0.75;
constexpr size_t kMostTerms = 32;

/// The names that the vendor's headers give to what involves other threads.
bool isCollective(const FunctionDecl &callee) {
  const std::string name = callee.getQualifiedNameAsString();
  return llvm::any_of(ArrayRef<StringRef>{"shfl", "sync", "ballot", "__any", "__all", "activemask",
                                          "__match", "cooperative_groups", "cub::", "wmma",
                                          "__nvvm", "barrier", "pipeline"},
                      [&](StringRef part) { return StringRef(name).contains(part); });
}

bool cooperatesIn(const Stmt *body, bool isCallee, bool allowBarriers,
                  std::set<const FunctionDecl *> &seen) {
  bool found = false;
  walk(body, [&](const Stmt &part, ArrayRef<const Stmt *>) {
    const auto *call = dyn_cast<CallExpr>(&part);
    const auto *construction = dyn_cast<CXXConstructExpr>(&part);
    const FunctionDecl *callee = construction ? construction->getConstructor() : nullptr;
    if (call)
      callee = call->getDirectCallee();
    const auto *expression = dyn_cast<Expr>(&part);
    if (!builtinName(part).empty()) {
      found |= isCallee;
      return false;
    }
    const VarDecl *variable = isa<DeclRefExpr>(part) ? variableOf(expression) : nullptr;
    found |= isa<AsmStmt>(part) || (call && !callee) ||
             (expression && expression->getType().isVolatileQualified()) ||
             (variable && variable->getIdentifier() &&
              llvm::is_contained({"threadIdx", "blockDim", "warpSize"}, variable->getName()));
    if (!callee || (allowBarriers && callee->getNameAsString() == "__syncthreads") ||
        !seen.insert(callee).second)
      return true;
    if (callee->getBuiltinID() != 0 ||
        callee->getASTContext().getSourceManager().isInSystemHeader(callee->getLocation()))
      found |= isCollective(*callee);
    else if (!callee->isTrivial())
      found |= !callee->hasBody() || cooperatesIn(callee->getBody(), true, allowBarriers, seen);
    return true;
  });
  return found;
}

/// Sectors or wavefronts over their ideal, for all of a kernel's accesses together.
std::optional<double> costOf(const Report &report, StringRef kernel, Space space) {
  Figures sum;
  for (const AccessRecord &access : report.accesses)
    if (access.kernel == kernel && access.space == space && access.figures)
      sum = {sum.actual + access.figures->actual * access.requests,
             sum.ideal + access.figures->ideal * access.requests};
  return sum.ideal > 0 ? std::optional(sum.ratio()) : std::nullopt;
}

} // namespace

Polynomial Polynomial::globalIndex(char axis) {
  return named(text("blockIdx.{0}", axis)) * named(text("blockDim.{0}", axis)) +
         named(text("threadIdx.{0}", axis));
}

Polynomial Polynomial::operator+(const Polynomial &other) const {
  Polynomial sum = *this;
  for (const auto &[product, factor] : other.terms)
    if (llvm::AddOverflow(sum.terms[product], factor, sum.terms[product]) != 0 ||
        sum.terms[product] == 0)
      sum.terms.erase(product);
  return sum;
}

Polynomial Polynomial::operator*(const Polynomial &other) const {
  Polynomial result;
  for (const auto &[a, x] : terms)
    for (const auto &[b, y] : other.terms) {
      std::multiset<std::string> product = a;
      product.insert(b.begin(), b.end());
      std::int64_t factor = 0;
      if (llvm::MulOverflow(x, y, factor) != 0)
        product.insert("overflow");
      result = result + Polynomial{{{product, factor}}};
    }
  return result;
}

std::string builtinName(const Stmt &expression) {
  const auto *wrapped = dyn_cast<PseudoObjectExpr>(&expression);
  const auto *property =
      wrapped ? dyn_cast<MSPropertyRefExpr>(wrapped->getSyntacticForm()) : nullptr;
  const Expr *base = property ? property->getBaseExpr() : nullptr;
  if (const auto *opaque = dyn_cast_or_null<OpaqueValueExpr>(base))
    base = opaque->getSourceExpr();
  const VarDecl *variable = variableOf(base);
  return variable ? text("{0}.{1}", variable->getName(), property->getPropertyDecl()->getName())
                  : "";
}

std::optional<Kernel> Kernel::of(const Finding &finding, const RewriteContext &context) {
  for (const FunctionDecl *function : context.functions)
    if (function->hasAttr<CUDAGlobalAttr>() && isa<CompoundStmt>(function->getBody()) &&
        displayName(*function) == finding.function) {
      const Kernel kernel(*function, context);
      if (context.source.spanOf(function->getBody()->getSourceRange()).contains(finding.where) ||
          llvm::any_of(kernel.launches(), [&](const Placed &launch) {
            return context.source.placeOf(launch.statement->getBeginLoc()) == finding.where;
          }))
        return kernel;
    }
  return std::nullopt;
}

const CompoundStmt &Kernel::body() const { return *cast<CompoundStmt>(function_->getBody()); }

Polynomial Kernel::polynomialOf(const Expr *expression) const {
  const Expr *node = bare(expression);
  if (const auto *converted = dyn_cast<ExplicitCastExpr>(node);
      converted && node->getType()->isIntegerType() &&
      context_->ast.getTypeSize(node->getType()) >= 32 &&
      converted->getSubExprAsWritten()->getType()->isIntegerType())
    return polynomialOf(converted->getSubExpr());
  if (const auto constant = constantOf(node, context_->ast))
    return Polynomial::number(*constant);
  if (const std::string name = builtinName(*node); !name.empty())
    return Polynomial::named(name);
  if (const VarDecl *variable = variableOf(node)) {
    const bool standsIn =
        variable->isLocalVarDecl() && variable->hasInit() && variable->getType()->isIntegerType() &&
        !mentions(variable->getInit(), variable) && !mayChange(function_->getBody(), variable);
    return standsIn ? polynomialOf(variable->getInit())
                    : Polynomial::named(text("{0}", static_cast<const void *>(variable)));
  }
  const auto *binary = dyn_cast<BinaryOperator>(node);
  if (binary && (binary->isAdditiveOp() || binary->getOpcode() == BO_Mul)) {
    const Polynomial a = polynomialOf(binary->getLHS());
    const Polynomial b =
        polynomialOf(binary->getRHS()) * Polynomial::number(binary->getOpcode() == BO_Sub ? -1 : 1);
    if (a.terms.size() * b.terms.size() <= kMostTerms)
      return binary->isAdditiveOp() ? a + b : a * b;
  }
  // Anything else equals only itself.
  return Polynomial::named(text("{0}", static_cast<const void *>(node)));
}

std::pair<const DeclStmt *, const VarDecl *> Kernel::indexOn(char axis) const {
  const std::optional<Shape> shape = block();
  const Polynomial tiled = Polynomial::named(text("blockIdx.{0}", axis)) *
                               Polynomial::number(shape ? (*shape)[axis - 'x'] : 0) +
                           Polynomial::named(text("threadIdx.{0}", axis));
  for (const Stmt *statement : body().body())
    if (const auto *declarations = dyn_cast<DeclStmt>(statement))
      for (const Decl *declaration : declarations->decls())
        if (const auto *variable = dyn_cast<VarDecl>(declaration);
            variable && variable->hasInit() && variable->getType()->isIntegerType()) {
          const Polynomial value = polynomialOf(variable->getInit());
          if (value == Polynomial::globalIndex(axis) || (shape && value == tiled))
            return {declarations, variable};
        }
  return {};
}

bool Kernel::cooperates(bool allowBarriers) const {
  std::set<const FunctionDecl *> seen;
  return cooperatesIn(function_->getBody(), false, allowBarriers, seen);
}

std::vector<Placed> Kernel::launches() const {
  std::vector<Placed> found;
  bool plain = true;
  for (const FunctionDecl *host : context_->functions)
    walk(host->getBody(), [&](const Stmt &part, ArrayRef<const Stmt *> parents) {
      const auto *use = dyn_cast<DeclRefExpr>(&part);
      const auto *named = use ? dyn_cast<FunctionDecl>(use->getDecl()) : nullptr;
      // Every instantiation shares the text.
      if (!named || !named->hasBody() || named->getBody()->getBeginLoc() != body().getBeginLoc())
        return true;
      parents = parents.drop_while(llvm::IsaPred<ImplicitCastExpr, ParenExpr>);
      const auto *launch =
          parents.empty() ? nullptr : dyn_cast<CUDAKernelCallExpr>(parents.front());
      plain &= launch && launch->getConfig() && !launch->getBeginLoc().isMacroID();
      found.push_back({launch, host, parents.vec()});
      return true;
    });
  return plain ? found : std::vector<Placed>();
}

std::optional<Shape> Kernel::block() const {
  std::optional<Shape> shape;
  const SourceSpan span = context_->source.spanOf(function_->getSourceRange());
  for (const KernelRecord &record : context_->report.kernels) {
    if (!span.contains(record.where))
      continue;
    if (!record.launch || (shape && shape != record.block) ||
        llvm::any_of(record.assumptions,
                     [](StringRef assumed) { return assumed.starts_with("the block is taken"); }))
      return std::nullopt;
    shape = record.block;
  }
  return shape;
}

Candidate Kernel::candidate(Fix fix) const {
  return context_->candidate(body(), *function_, std::move(fix));
}

Candidate Kernel::cheaper(Fix fix, Space space) const {
  Candidate made = candidate(std::move(fix));
  made.confirm = [name = displayName(*function_),
                  space](const FixTrial &trial) -> std::optional<std::string> {
    const auto before = costOf(trial.before, name, space);
    const auto after = costOf(trial.after, name, space);
    const auto unknowns = [&](const Report &report) {
      return llvm::count_if(report.accesses, [&](const AccessRecord &a) {
        return a.kernel == name && a.requests > 0 && !a.figures;
      });
    };
    // An access whose figure was lost would only seem to be free.
    if (!before || !after || *after > *before * kMostCostLeft ||
        unknowns(trial.after) > unknowns(trial.before))
      return std::nullopt;
    return text("the kernel's {0} fall from {1} times the ideal to {2}",
                space == Space::Global ? "sectors" : "wavefronts", rounded(*before),
                rounded(*after));
  };
  return made;
}

const Expr *launchShape(const Placed &launch, unsigned which) {
  const Expr *shape = bare(cast<CUDAKernelCallExpr>(launch.statement)->getConfig()->getArg(which));
  // A plain number is converted to a dim3 by a constructor that nobody wrote.
  const auto *made = dyn_cast<CXXConstructExpr>(shape);
  return made && made->getParenOrBraceRange().isInvalid() && made->getNumArgs() > 0
             ? made->getArg(0)->IgnoreImplicit()
             : shape;
}

} // namespace lanelint::gpu
