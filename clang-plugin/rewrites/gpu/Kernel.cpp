#include "clang-plugin/rewrites/gpu/Kernel.h"

#include "core/Target.h"
#include "core/Text.h"

#include <clang/AST/Attr.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringSwitch.h>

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
  return llvm::any_of(
             ArrayRef<StringRef>{"shfl",       "sync",       "ballot",  "__any",
                                 "__all",      "activemask", "__match", "cooperative_groups",
                                 "cub::",      "wmma",       "__nvvm",  "barrier",
                                 "pipeline",   "amdgcn",     "lane",    "asc_a",
                                 "asc_reduce", "Simt::",     "_group",  "get_local",
                                 "get_global"},
             [&](StringRef part) { return StringRef(name).contains(part); }) &&
         !name.starts_with("asc_atomic");
}

/// "threadIdx.y" for `get_local_id(1)`. What CUDA has no name for is "globalIdx" and "globalDim".
std::string openClName(const CallExpr &call) {
  const FunctionDecl *callee = call.getDirectCallee();
  if (!callee || !callee->getASTContext().getLangOpts().OpenCL || call.getNumArgs() != 1)
    return "";
  const StringRef name = llvm::StringSwitch<StringRef>(callee->getName())
                             .Case("get_local_id", "threadIdx")
                             .Case("get_group_id", "blockIdx")
                             .Case("get_local_size", "blockDim")
                             .Case("get_num_groups", "gridDim")
                             .Case("get_global_id", "globalIdx")
                             .Case("get_global_size", "globalDim")
                             .Default("");
  const std::int64_t axis = constantOf(call.getArg(0), callee->getASTContext()).value_or(-1);
  return name.empty() || axis < 0 || axis > 2 ? "" : text("{0}.{1}", name, "xyz"[axis]);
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
    if (!callee ||
        (allowBarriers &&
         llvm::is_contained({"__syncthreads", "asc_syncthreads"}, callee->getNameAsString())) ||
        !seen.insert(callee).second)
      return true;
    if (callee->getBuiltinID() != 0 || isInLibrary(*callee))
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

bool hasGuessedBlock(const KernelRecord &record) {
  return llvm::any_of(record.assumptions,
                      [](StringRef assumed) { return assumed.starts_with("the block is taken"); });
}

/// The lines that the edits make, with "..." for those between them that stay.
std::string changedLines(std::vector<Edit> edits, const SourceEditor &source) {
  constexpr size_t kLongestGap = 4;
  llvm::sort(edits);
  std::vector<TextRange> ranges;
  for (const Edit &edit : edits) {
    const StringRef all = source.contents(edit.file);
    const size_t start = all.take_front(edit.offset).find_last_of("\r\n") + 1;
    const auto begin =
        static_cast<unsigned>(std::min<size_t>(all.find_first_not_of(" \t", start), edit.offset));
    // An edit that adds whole lines leaves the next as it is.
    const auto end = static_cast<unsigned>(
        edit.length == 0 && start == edit.offset && edit.text.ends_with('\n')
            ? edit.offset
            : std::min(all.find_first_of("\r\n", edit.offset + edit.length), all.size()));
    if (!ranges.empty() && ranges.back().file == edit.file &&
        ranges.back().end > ranges.back().begin &&
        all.slice(ranges.back().end, begin).count('\n') <= kLongestGap)
      ranges.back().end = end;
    else
      ranges.push_back({edit.file, begin, end});
  }
  std::string lines;
  for (const TextRange &range : ranges)
    lines += (lines.empty() ? "" : "...\n") + excerpt(range, edits, source);
  return lines;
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
  if (const auto *call = dyn_cast<CallExpr>(&expression))
    return openClName(*call);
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
    if (isKernel(*function) && isa<CompoundStmt>(function->getBody()) &&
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

std::vector<Kernel> Kernel::instances() const {
  std::vector<Kernel> found;
  for (const FunctionDecl *other : context_->functions)
    if (other->getBody()->getBeginLoc() == body().getBeginLoc())
      found.push_back(Kernel(*other, *context_));
  return found;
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
  if (const std::string name = builtinName(*node); !name.empty()) {
    if (name.starts_with("globalDim"))
      return Polynomial::named(text("gridDim.{0}", name.back())) *
             Polynomial::named(text("blockDim.{0}", name.back()));
    return name.starts_with("globalIdx") ? Polynomial::globalIndex(name.back())
                                         : Polynomial::named(name);
  }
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
      plain &= launch && launch->getConfig() &&
               (!launch->getBeginLoc().isMacroID() ||
                context_->source.isInLaunchMacro(launch->getBeginLoc()));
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
    if ((!record.launch && !function_->hasAttr<ReqdWorkGroupSizeAttr>()) ||
        (shape && shape != record.block) || hasGuessedBlock(record))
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
                unitName(trial.after.accesses.front().gpu, space == Space::Global) + "s",
                rounded(*before), rounded(*after));
  };
  return made;
}

Candidate clearing(const Finding &finding, Fix fix, const Stmt &region,
                   const FunctionDecl &function, const RewriteContext &context, std::string gain) {
  if (fix.safety == Safety::Manual)
    fix.code = changedLines(fix.edits, context.source);
  Candidate made = context.candidate(*function.getBody(), function, std::move(fix));
  made.confirm = [rule = finding.rule, kernel = finding.function, message = finding.message,
                  span = context.source.spanOf(region.getSourceRange()),
                  gain = std::move(gain)](const FixTrial &trial) {
    const bool analyzed = llvm::any_of(
        trial.after.kernels, [&](const KernelRecord &k) { return k.name == kernel && k.block; });
    const bool left = llvm::any_of(trial.after.findings, [&](const Finding &other) {
      return other.rule == rule && other.function == kernel && other.message == message &&
             span.contains(trial.origin(other.where));
    });
    return analyzed && !left ? std::optional(gain) : std::nullopt;
  };
  return made;
}

std::set<Shape> blocksRunning(const FunctionDecl &function, const RewriteContext &context) {
  llvm::SetVector<const FunctionDecl *> running;
  running.insert_range(
      context.functionsAt(context.source.placeOf(function.getBody()->getBeginLoc())));
  std::set<std::string> kernels;
  for (size_t next = 0; next < running.size(); ++next) {
    const FunctionDecl &callee = *running[next];
    if (isKernel(callee))
      kernels.insert(displayName(callee));
    else
      for (const Placed &call : context.callsOf(callee))
        running.insert(call.function);
  }
  std::set<Shape> blocks;
  bool guessed = false;
  for (const KernelRecord &record : context.report.kernels)
    if (record.block && kernels.contains(record.name)) {
      blocks.insert(*record.block);
      guessed |= hasGuessedBlock(record);
    }
  return guessed && blocks.size() > 1 ? std::set<Shape>() : blocks;
}

bool passesStaticLimit(const Report &report) {
  constexpr std::uint64_t kMostStaticBytes = 48 << 10;
  return llvm::any_of(report.kernels,
                      [](const KernelRecord &k) { return k.sharedBytes > kMostStaticBytes; });
}

bool isCallOf(const Stmt *statement, StringRef name) {
  const auto *call = dyn_cast_or_null<CallExpr>(statement);
  const FunctionDecl *callee = call ? call->getDirectCallee() : nullptr;
  return callee && callee->getIdentifier() && callee->getName() == name;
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
