// Judges a change of a shared array's layout by the memory around the array.
#include "clang-plugin/ast/Configuration.h"
#include "clang-plugin/facts/Launches.h"
#include "clang-plugin/rewrites/Speedup.h"
#include "clang-plugin/rewrites/gpu/Kernel.h"
#include "clang-plugin/rewrites/gpu/SharedTile.h"
#include "core/Text.h"

#include <clang/AST/Attr.h>

namespace lanelint {

using namespace clang;
using namespace ast;

namespace {

constexpr double kClearRatio = 1.1;
/// A small conflict may stay, if the time model still predicts this gain.
constexpr double kPartialRatio = 2;
constexpr double kPartialGain = 1.25;
constexpr std::int64_t kWidestAccess = 16;

/// The shared memory that the kernels around a tile have besides.
struct Neighbours {
  /// Some array is cast to other types without being aligned for the widest.
  bool relyOnPlace = false;
  bool areDynamic = false;
  /// Another build may declare more, the tile included. A template's arguments do not count.
  bool mayGrow = false;
};

Neighbours neighboursOf(const SharedTile &tile, const RewriteContext &context) {
  CallGraph::Functions kernels;
  kernels.insert_range(gpu::kernelsRunning(*tile.function, context));
  Neighbours found;
  for (const FunctionDecl *function : context.calls.withCallees(std::move(kernels))) {
    const Variables &scope = context.variablesOf(*function);
    for (const Word &word : context.preprocessing.wordsOf(function->getBody()->getSourceRange()))
      found.mayGrow |=
          word.text == "__shared__" && context.preprocessing.isConfigurable(word.used, scope.start);
    for (const DeclRefExpr *use : allOf<DeclRefExpr>(function->getBody())) {
      const VarDecl *array = variableOf(use);
      if (!array || !array->hasAttr<CUDASharedAttr>())
        continue;
      found.areDynamic |= array->hasExternalStorage();
      found.mayGrow |=
          !array->hasExternalStorage() &&
          (function->isTemplateInstantiation()
               ? context.preprocessing.hasConfigurableText(array->getSourceRange(), scope.start)
               : !hasFixedShape(*array, scope));
      found.relyOnPlace |= array->getLocation() != tile.variable->getLocation() &&
                           scope.escapes(array) &&
                           context.ast.getDeclAlign(array).getQuantity() < kWidestAccess;
    }
  }
  return found;
}

/// Whether every launch, in every build, leaves a kernel within the default amount of shared
/// memory.
bool hasKnownLaunches(const FunctionDecl &function, const RewriteContext &context) {
  const gpu::Kernel kernel = gpu::Kernel::of(function, context);
  const auto isFixed = [&](const Placed &launch) {
    const Expr *bytes = configurationOf(*cast<CUDAKernelCallExpr>(launch.statement))[2];
    return polynomialOf(bytes, context.variablesOf(*launch.function),
                        [](const Expr &) { return std::nullopt; })
        .has_value();
  };
  const auto fits = [&](const KernelRecord &record) {
    const auto dynamic = record.resources.dynamicSharedBytes;
    return record.name != displayName(function) || (dynamic && !record.exceedsDefaultShared());
  };
  return !isVisibleElsewhere(function) && !kernel.hasHiddenLaunches() &&
         llvm::all_of(kernel.launches(), isFixed) && llvm::all_of(context.report.kernels, fits);
}

/// Whether one of these kernels now needs more shared memory than it is given. CUDA allows no more
/// static memory than the default, and any dialect's launch may rely on staying within that.
bool outgrowsLaunch(const FixTrial &trial, const std::set<std::string> &kernels, bool isCuda) {
  return llvm::any_of(trial.after.kernels, [&](const KernelRecord &after) {
    const auto fitted = [&](const KernelRecord &before) {
      return before.name == after.name && !before.exceedsDefaultShared() &&
             before.resources.dynamicSharedBytes == after.resources.dynamicSharedBytes;
    };
    return kernels.contains(after.name) &&
           ((isCuda && after.sharedBytes > kDefaultSharedBytes) ||
            (after.exceedsDefaultShared() && llvm::any_of(trial.before.kernels, fitted)));
  });
}

} // namespace

std::optional<Candidate> tileCandidate(const SharedTile &tile, std::int64_t growth,
                                       const Finding &finding, const RewriteContext &context,
                                       Fix fix) {
  const Neighbours neighbours = neighboursOf(tile, context);
  if (neighbours.relyOnPlace && growth % kWidestAccess != 0)
    return std::nullopt;
  std::set<std::string> kernels;
  bool hasRoom = !neighbours.mayGrow;
  for (const FunctionDecl *kernel : gpu::kernelsRunning(*tile.function, context)) {
    kernels.insert(displayName(*kernel));
    hasRoom &= !neighbours.areDynamic || hasKnownLaunches(*kernel, context);
  }
  if (tile.hasHiddenUses)
    addPromise(fix, "the code that this build leaves out uses its elements one by one");
  if (growth > 0 && !hasRoom)
    addPromise(fix, text("every build and launch has {0} to spare", context.words.sharedMemory));
  Candidate made = context.candidate(*tile.function->getBody(), *tile.function, std::move(fix));
  // Two tiles of one kernel can be tried together.
  made.region = context.source.spanOf(tile.variable->getSourceRange());
  made.confirm = [kernels, kernel = finding.function,
                  array = tile.variable->getNameAsString() + "[", scope = made.scope.front(),
                  memory = context.words.sharedMemory, isCuda = context.dialect == Dialect::Cuda](
                     const FixTrial &trial) -> std::optional<std::string> {
    double wavefronts = 0;
    std::string gpu;
    for (const AccessRecord &access : trial.after.accesses) {
      if (access.space != Space::Shared || !access.figures ||
          !StringRef(access.expression).contains(array) ||
          !scope.contains(trial.origin(access.where)))
        continue;
      if (access.kernel == kernel &&
          access.figures->ratio() >
              (speedupOf(kernel, trial) >= kPartialGain ? kPartialRatio : kClearRatio))
        return std::nullopt;
      if (access.kernel == kernel && access.figures->actual > wavefronts) {
        wavefronts = access.figures->actual;
        gpu = access.gpu;
      }
    }
    const auto bytesIn = [&](const Report &report) {
      const auto found =
          llvm::find_if(report.kernels, [&](const KernelRecord &k) { return k.name == kernel; });
      return found != report.kernels.end() ? found->sharedBytes : 0;
    };
    if (wavefronts == 0 || outgrowsLaunch(trial, kernels, isCuda))
      return std::nullopt;
    const std::uint64_t before = bytesIn(trial.before);
    const std::uint64_t after = bytesIn(trial.after);
    const bool alone =
        llvm::all_of(trial.after.accesses, [&](const AccessRecord &a) { return a.gpu == gpu; });
    return text("{0}, {1} {2} bytes of {3}",
                counted(wavefronts, "wavefront") +
                    (alone ? "" : " on " + gpu + ", the fewest possible"),
                after == before ? "no" : std::to_string(llvm::AbsoluteDifference(after, before)),
                after < before ? "fewer" : "more", memory);
  };
  return made;
}

} // namespace lanelint
