#include "clang-plugin/rewrites/gpu/Kernel.h"

#include "clang-plugin/ast/Configuration.h"
#include "clang-plugin/ast/Effects.h"
#include "clang-plugin/facts/Launches.h"
#include "clang-plugin/rewrites/Speedup.h"
#include "core/Target.h"
#include "core/Text.h"

#include <clang/AST/Attr.h>

namespace lanelint::gpu {

using namespace clang;
using namespace ast;

namespace {

/// The share of its cost that a kernel may keep for a rewrite to be worth it.
constexpr double kMostCostLeft = 0.75;
constexpr unsigned kAxes = 3;

/// Sectors or wavefronts over their ideal, for all of a kernel's accesses together.
std::optional<double> costOf(const Report &report, StringRef kernel, Space space) {
  Figures sum;
  for (const AccessRecord &access : report.accesses)
    if (access.kernel == kernel && access.space == space && access.figures)
      sum = {sum.actual + access.figures->actual * access.requests,
             sum.ideal + access.figures->ideal * access.requests};
  return sum.ideal > 0 ? std::optional(sum.ratio()) : std::nullopt;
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

Polynomial polynomialOf(GridValue value) {
  const auto of = [&](GridValue::Kind kind) { return Polynomial::of(kind * kAxes + value.axis); };
  if (value.kind == GridValue::GlobalIndex)
    return of(GridValue::BlockIndex) * of(GridValue::BlockSize) + of(GridValue::ThreadIndex);
  return value.kind == GridValue::GlobalSize ? of(GridValue::GridSize) * of(GridValue::BlockSize)
                                             : of(value.kind);
}

Kernel::Kernel(const FunctionDecl &function, const RewriteContext &context)
    : function_(&function), context_(&context) {
  for (unsigned reserved = 0; reserved < GridValue::GlobalIndex * kAxes; ++reserved)
    symbols_.add();
}

std::optional<Kernel> Kernel::of(const Finding &finding, const RewriteContext &context) {
  for (const FunctionDecl *function : context.functions)
    if (isKernel(*function) && isa<CompoundStmt>(function->getBody()) &&
        displayName(*function) == finding.function) {
      Kernel kernel(*function, context);
      if (context.source.spanOf(function->getBody()->getSourceRange()).contains(finding.where) ||
          llvm::any_of(kernel.launches(), [&](const Placed &launch) {
            return context.source.placeOf(launch.statement->getBeginLoc()) == finding.where;
          }))
        return kernel;
    }
  return std::nullopt;
}

Kernel Kernel::of(const FunctionDecl &function, const RewriteContext &context) {
  return {function, context};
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
  const auto atom = [&](const Expr &part) {
    if (const auto value = gridValueOf(part))
      return std::optional(gpu::polynomialOf(*value));
    return std::optional(Polynomial::of(isRepeatable(&part, variables())
                                            ? symbols_.find(part, variables()).first
                                            : symbols_.add()));
  };
  const std::optional<Polynomial> value = ast::polynomialOf(expression, variables(), atom);
  return value ? *value : *atom(*expression);
}

std::pair<const DeclStmt *, const VarDecl *> Kernel::indexOn(char letter) const {
  const unsigned axis = letter - 'x';
  const std::optional<Shape> shape = block();
  const Polynomial tiled =
      gpu::polynomialOf({GridValue::BlockIndex, axis}) * (shape ? (*shape)[axis] : 0) +
      gpu::polynomialOf({GridValue::ThreadIndex, axis});
  // The block's size is that of this build, so the constants are too.
  const auto asBuilt = [&](Symbol symbol) {
    const auto number = constantOf(symbols_.meaningOf(symbol), context_->ast);
    return number && Polynomial(*number).isSmall() ? Polynomial(*number) : Polynomial::of(symbol);
  };
  for (const Stmt *statement : body().body())
    if (const auto *declarations = dyn_cast<DeclStmt>(statement))
      for (const Decl *declaration : declarations->decls())
        if (const auto *variable = dyn_cast<VarDecl>(declaration);
            variable && variable->hasInit() && variable->getType()->isIntegerType()) {
          const Polynomial value = polynomialOf(variable->getInit());
          if (value == gpu::polynomialOf({GridValue::GlobalIndex, axis}) ||
              (shape && value.substituted(asBuilt) == tiled))
            return {declarations, variable};
        }
  return {};
}

bool Kernel::cooperates() const {
  const ThreadEffects effects = threadEffectsOf(variables());
  return effects.isUnknown || effects.differsBetweenBuilds || effects.readsPlaceElsewhere ||
         effects.waitsForBlock;
}

std::vector<Placed> Kernel::launches() const {
  std::vector<Placed> found;
  size_t named = 0;
  for (const Kernel &instance : instances())
    for (const Reference &use : context_->calls.referencesTo(instance.function())) {
      const auto *launch = dyn_cast<CUDAKernelCallExpr>(use.site);
      named += use.kind == Reference::Kind::Name ? 1 : 0;
      if (launch && configurationOf(*launch).size() > 2 &&
          (!launch->getBeginLoc().isMacroID() ||
           context_->source.isInLaunchMacro(launch->getBeginLoc())))
        found.push_back({launch, use.user});
    }
  return named == found.size() ? found : std::vector<Placed>();
}

bool Kernel::hasHiddenLaunches() const {
  std::vector<SourceLocation> seen;
  for (const Placed &launch : launches())
    seen.push_back(bare(cast<CallExpr>(launch.statement)->getCallee())->getExprLoc());
  if (const FunctionDecl *pattern = function_->getTemplateInstantiationPattern())
    for (const FunctionDecl *declared : pattern->redecls())
      seen.push_back(declared->getLocation());
  return !function_->getIdentifier() || hasHiddenUses(*function_, seen, *context_);
}

std::optional<Shape> Kernel::block() const {
  std::optional<Shape> shape;
  const SourceSpan span = context_->source.spanOf(function_->getSourceRange());
  for (const KernelRecord &record : context_->report.kernels) {
    if (!span.contains(record.where))
      continue;
    if ((!record.launch && !function_->hasAttr<ReqdWorkGroupSizeAttr>()) ||
        (shape && shape != record.block) || record.blockIsGuessed)
      return std::nullopt;
    shape = record.block;
  }
  return shape;
}

bool Kernel::hasWholeWarps() const {
  const SourceSpan span = context_->source.spanOf(function_->getSourceRange());
  return llvm::all_of(context_->report.kernels, [&](const KernelRecord &record) {
    return !span.contains(record.where) || (record.block && !record.blockIsGuessed &&
                                            record.launch && (*record.block)[0] % kWarpLanes == 0);
  });
}

bool Kernel::readsOtherAxes() const {
  return anyWithin(&body(), [](const Stmt &part) {
    const std::optional<GridValue> value = gridValueOf(part);
    return value && value->kind == GridValue::ThreadIndex && value->axis > 0;
  });
}

bool Kernel::likelyHasWholeWarps() const {
  // Threads that differ only along an axis that is never read repeat each other's work, and race.
  return readsOtherAxes()
             ? hasWholeWarps()
             : llvm::all_of(blocksRunning(*function_, *context_), [](const Shape &block) {
                 return block[0] % kWarpLanes == 0 && block[0] == volume(block);
               });
}

Polynomial Kernel::threadNumber() const {
  const VarDecl *index = indexOn('x').second;
  return index ? polynomialOf(index->getInit()) : gpu::polynomialOf({GridValue::GlobalIndex});
}

std::vector<Edit> Kernel::multiplyGrids(unsigned factor) const {
  const SourceEditor &source = context_->source;
  // The launches in a template are seen once for each instantiation.
  std::set<Edit> edits;
  for (const Placed &launch : hasHiddenLaunches() ? std::vector<Placed>() : launches()) {
    const Expr *grid = launchShape(launch, 0);
    const auto *made = dyn_cast<CXXConstructExpr>(grid->IgnoreParenCasts());
    if (made && made->getNumArgs() == kAxes && !isa<CXXDefaultArgExpr>(made->getArg(0)))
      grid = made->getArg(0)->IgnoreImplicit();
    const auto range = source.rangeOf(grid->getSourceRange());
    const bool isNumber = grid->getType()->isIntegerType();
    if (!range || (!isNumber && !variableOf(grid)))
      return {};
    // A macro may have no parentheses, and `32 * a / b` is not 32 times the quotient.
    const std::string blocks = grid->getBeginLoc().isMacroID() && !isa<ParenExpr>(grid)
                                   ? "(" + source.text(*range).str() + ")"
                                   : operandText(*grid, source);
    edits.insert(range->replacedBy(isNumber
                                       ? text("{0} * {1}", factor, blocks)
                                       : text("dim3({0} * {1}.x, {1}.y, {1}.z)", factor, blocks)));
  }
  return {edits.begin(), edits.end()};
}

bool Kernel::promiseAlike(Fix &fix) const {
  bool hasOtherData = false;
  for (const Kernel &instance : instances()) {
    const ThreadEffects effects = threadEffectsOf(instance.variables());
    if (effects.isUnknown || effects.differsBetweenBuilds)
      return false;
    hasOtherData |= effects.hasOtherData;
  }
  if (hasOtherData)
    addPromise(fix, "other builds give its macros and types only other numbers");
  if (hasUnseenInstances(*function_, *context_))
    addPromise(fix, kLikeInstances);
  return true;
}

void Kernel::promiseNoOtherLaunch(Fix &fix) const {
  if (llvm::any_of(instances(),
                   [](const Kernel &each) { return isVisibleElsewhere(each.function()); }))
    addPromise(fix, "no other file launches the kernel");
}

Candidate Kernel::faster(Candidate otherwise) const {
  otherwise.confirm = [name = displayName(*function_), confirm = otherwise.confirm](
                          const FixTrial &trial) -> std::optional<std::string> {
    const double speedup = speedupOf(name, trial);
    if (speedup == 0)
      return confirm ? confirm(trial) : std::nullopt;
    return speedup >= kNoticeable
               ? std::optional(text("about {0:F1}× as fast, by the time model", speedup))
               : std::nullopt;
  };
  return otherwise;
}

std::string butterfly(StringRef value, StringRef combine, unsigned lanes, StringRef mask,
                      StringRef indent, const Kernel &kernel) {
  const std::string offset = freshName("offset", kernel.variables());
  const std::string other =
      kernel.dialect() == Dialect::Cuda
          ? text("__shfl_xor_sync({0}, {1}, {2})", mask, value, offset)
          : text("{0}({1}, {2})", kernel.dialect() == Dialect::Hip ? "__shfl_xor" : "asc_shfl_xor",
                 value, offset);
  return text("for (int {0} = {1}; {0} > 0; {0} /= 2)\n{2}{3};\n", offset, lanes / 2, indent,
              combine.empty() ? text("{0} += {1}", value, other)
                              : text("{0} = {1}({0}, {2})", value, combine, other));
}

bool canShuffle(QualType type, const ASTContext &ast) {
  return isa<BuiltinType>(type.getCanonicalType()) && type->isArithmeticType() &&
         llvm::is_contained({32U, 64U}, ast.getTypeSize(type));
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
  made.confirm = [rule = finding.rule, kernel = finding.function, subject = finding.subject,
                  span = context.source.spanOf(region.getSourceRange()),
                  gain = std::move(gain)](const FixTrial &trial) {
    const bool analyzed = llvm::any_of(
        trial.after.kernels, [&](const KernelRecord &k) { return k.name == kernel && k.block; });
    const bool left = llvm::any_of(trial.after.findings, [&](const Finding &other) {
      return other.rule == rule && other.function == kernel && other.subject == subject &&
             span.contains(trial.origin(other.where));
    });
    return analyzed && !left ? std::optional(gain) : std::nullopt;
  };
  return made;
}

std::vector<const FunctionDecl *> kernelsRunning(const FunctionDecl &function,
                                                 const RewriteContext &context) {
  CallGraph::Functions instances;
  instances.insert_range(
      context.functionsAt(context.source.placeOf(function.getBody()->getBeginLoc())));
  std::vector<const FunctionDecl *> kernels;
  llvm::copy_if(context.calls.withCallers(std::move(instances)), std::back_inserter(kernels),
                [](const FunctionDecl *caller) { return isKernel(*caller); });
  return kernels;
}

std::set<Shape> blocksRunning(const FunctionDecl &function, const RewriteContext &context) {
  std::set<std::string> kernels;
  for (const FunctionDecl *kernel : kernelsRunning(function, context))
    kernels.insert(displayName(*kernel));
  std::set<Shape> blocks;
  bool guessed = false;
  for (const KernelRecord &record : context.report.kernels)
    if (record.block && kernels.contains(record.name)) {
      blocks.insert(*record.block);
      guessed |= record.blockIsGuessed;
    }
  return guessed && blocks.size() > 1 ? std::set<Shape>() : blocks;
}

bool passesStaticLimit(const Report &report) {
  return llvm::any_of(report.kernels,
                      [](const KernelRecord &k) { return k.sharedBytes > kDefaultSharedBytes; });
}

bool isCallOf(const Stmt *statement, StringRef name) { return isNamed(calleeOf(statement), name); }

const Expr *launchShape(const Placed &launch, unsigned which) {
  const Expr *shape = bare(configurationOf(*cast<CUDAKernelCallExpr>(launch.statement))[which]);
  // A plain number is converted to a dim3 by a constructor that nobody wrote.
  const auto *made = dyn_cast<CXXConstructExpr>(shape);
  return made && made->getParenOrBraceRange().isInvalid() && made->getNumArgs() > 0
             ? made->getArg(0)->IgnoreImplicit()
             : shape;
}

} // namespace lanelint::gpu
